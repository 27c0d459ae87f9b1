"""The regulators' real responses, which are beside the project and not in it."""

import json
import re
from collections import Counter

import pytest

from tests.filings.regulators import INDEX_HEADER, Amf, Fi, Sec
from tests.project import SHARED

FEEDS = SHARED / "data" / "feeds"
FILINGS = FEEDS / "filings"
pytestmark = pytest.mark.skipif(
    not FILINGS.exists(), reason="The recorded filings are not beside the project."
)


@pytest.fixture
def expected():
    return [json.loads(line) for line in (FILINGS / "expected.jsonl").read_text().splitlines()]


def assert_matches(label, lines):
    assert len(lines) == len(label["transactions"]), label["file"]
    for line, transaction in zip(lines, label["transactions"], strict=True):
        named = ("issuer", "isin", "person", "associated_with", "amendment")
        wanted = transaction | {name: label[name] for name in named if name in label}
        assert {name: line[name] for name in wanted} == wanted
        assert len(line["owners"]) == label.get("owner_count", 1)


def test_read_gives_each_document_its_transactions_with_evidence_and_no_model(project, expected, tmp_path):
    manifest = tmp_path / "manifest.jsonl"
    manifest.write_text("".join(json.dumps({"file": str(FEEDS / one["file"])}) + "\n" for one in expected))
    for inputs in (("--manifest", str(manifest)), [str(FEEDS / one["file"]) for one in expected]):
        output = project.glaneur("read", "--dataset", "filings", "--json", *inputs).stdout
        for label, result in zip(expected, map(json.loads, output.splitlines()), strict=True):
            assert_matches(label, result["records"])
            assert result["model"]["calls"] == 0
            for record in result["records"]:
                stated = {name for name, value in record.items() if value is not None}
                assert stated - {"evidence", "flags", "waits", "status"} <= record["evidence"].keys()
                assert not record["flags"]


def test_a_run_over_copies_of_the_regulators_exports_the_same(project, web, expected):
    for regulator in (Sec, Amf, Fi):
        regulator(web).install(project)
    listing, index, keys = json.loads((FILINGS / "amf" / "listing_lvmh.json").read_text()), INDEX_HEADER, {}
    paths = {entry["numero"]: entry["documents"][0]["path"] for entry in listing["result"]}
    for number, label in enumerate(expected):
        file = FEEDS / label["file"]
        if file.parent.name == "sec":
            key = file.stem if file.suffix == ".txt" else f"0000000001-25-{number:06}"
            index += f"1|A party|4|20180311|edgar/data/1/{key}.txt\n"
            web.pages[f"/Archives/edgar/data/1/{key}.txt"] = file.read_bytes()
        else:
            if (key := file.stem) not in paths:
                listing["result"].append({"numero": key, "documents": [{"path": file.name}]})
            web.pages[f"/back/api/v1/documents/{paths.get(key, file.name)}"] = file.read_bytes()
        keys[key] = label
    web.pages["/Archives/edgar/daily-index/2018/QTR1/master.20180311.idx"] = index
    web.pages["/back/api/v1/informations"] = listing | {"total": len(listing["result"])}
    web.pages["/Publiceringsklient/sv-SE/Search/Search"] = (FILINGS / "fi" / "insyn_2018-03.csv").read_bytes()

    project.run("--since", "2018-03-01", "--before", "2018-03-12")
    items = project.export("filings")
    for key, label in keys.items():
        lines = [item for item in items if item["sources"][0]["key"] == key]
        assert_matches(label, sorted(lines, key=lambda line: line["line"]))
    assert {item["published_at"] for item in items if item["filing"] == "2026DD1116814"} == {
        "2026-05-28T09:50:09Z"
    }
    assert sum(item["regulator"] == "fi" for item in items) == 351
    everything = map(
        json.loads, project.glaneur("export", "filings", "--all", "--site", "fi").stdout.splitlines()
    )
    assert Counter((item["status"], bool(item["superseded_by"])) for item in everything) == {
        ("current", False): 351,
        ("cancelled", False): 12,
        ("superseded", True): 12,
    }


def test_the_daily_index_gives_each_form_4_once(project, web):
    Sec(web).install(project)
    index = (FILINGS / "sec" / "master.20250418.idx").read_text("latin-1")
    web.pages["/Archives/edgar/daily-index/2025/QTR2/master.20250418.idx"] = index
    project.run("--since", "2025-04-18", "--before", "2025-04-19", "--until", "list")
    keys = project.column("select key from documents")
    assert len(keys) == 245
    assert all(re.fullmatch(r"\d{10}-\d\d-\d{6}", key) for key in keys)


def test_swedens_english_export_reads_too(project):
    result = project.json("read", "--dataset", "filings", str(FILINGS / "fi" / "insyn_2019-04_en.csv"))
    assert [(one["date"], one["kind"], one["price"], one["derivative"]) for one in result["records"]] == [
        ("2019-02-27", "buy", price, True) for price in (20.54, 22.93, 25.8)
    ]
