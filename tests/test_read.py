import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from glaneur.cli import main
from tests.events.pages import page
from tests.scripted_model import ScriptedModel

SHARED = Path(__file__).resolve().parents[2] / "shared"
CONCERT = page("Samedi 6 mars 2027 à 20h30", "Tarif : 9 €")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GLANEUR_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GLANEUR_CACHE", str(tmp_path / "cache"))
    (tmp_path / "concert.html").write_text(CONCERT, encoding="utf-8")
    return tmp_path


@pytest.fixture
def server(folder, monkeypatch):
    with ScriptedModel() as scripted:
        monkeypatch.setenv("GLANEUR_LLM_URL", scripted.url)
        monkeypatch.setenv("GLANEUR_LLM_MODEL", "scripted")
        yield scripted


def read(*arguments, env=None):
    return CliRunner().invoke(main, ["read", *map(str, arguments)], env=env, catch_exceptions=False)


def lines(result):
    return [json.loads(line) for line in result.stdout.split("\n") if line]


def test_a_file_gives_its_records_evidence_and_cost(server):
    result = read("concert.html", "--json")
    (line,) = lines(result)
    assert (result.exit_code, line["id"], line["error"], line["discarded"]) == (0, "concert.html", None, None)
    assert line["records"][0]["evidence"]["start_date"] == {"from": "text", "quote": "Samedi 6 mars 2027"}
    assert line["model"]["calls"] == len(server.requests)
    assert server.pages == [line["capture"]["text"]]


def test_without_json_each_value_is_shown_with_its_quote(server):
    assert "start_time       20:30  [text: 20h30]" in read("concert.html").stdout


def test_capture_alone_starts_no_model(folder):
    result = read("concert.html", "--until", "capture")
    assert (result.exit_code, "  Tarif : 9 €\n" in result.stdout) == (0, True)
    assert not (folder / "home").exists()


def test_an_address_is_fetched_and_a_missing_one_is_an_error(server, web):
    web.pages["/brumes"] = CONCERT
    result = read(
        f"{web.url}/brumes", f"{web.url}/gone", "--json", env={"GLANEUR_REQUESTS_PER_SECOND": "100"}
    )
    found, missing = lines(result)
    assert (result.exit_code, found["records"][0]["title"]) == (1, "Brumes")
    assert "404" in missing["error"]


def test_every_line_of_a_manifest_gives_a_result_whatever_is_wrong_with_the_others(server, folder):
    (folder / "old.html").write_text(page("6 mars à 20h"), encoding="utf-8")
    (folder / "empty.html").touch()
    entries = [
        '{"id": 1, "file": "old.html", "url": "https://a.example/", "fetched_at": "2019-04-01", "kind": "x"}',
        "not JSON",
        "",
        '{"id": "when", "file": "old.html", "fetched_at": "01/04/2019"}',
        '{"id": "gone", "file": "gone.html"}',
        '{"id": "none"}',
        '{"file": "empty.html"}',
    ]
    (folder / "pages.jsonl").write_text("\r\n".join(entries), encoding="utf-8-sig")
    result = read("--manifest", "pages.jsonl", "--json")
    first, *others = lines(result)
    assert (first["id"], first["records"][0]["start_date"]) == (1, "2019-03-06")
    assert [line["id"] for line in others] == ["pages.jsonl:2", "when", "gone", "none", "empty.html"]
    assert all(line["error"] and not line["records"] for line in others)
    assert (result.exit_code, "5 of 6 could not be read" in result.stderr) == (2, True)


def test_a_model_outage_fails_only_the_pages_that_need_it(server, folder):
    server.answer = lambda _: 401
    (folder / "about.html").write_text(page("Notre histoire."), encoding="utf-8")
    result = read("concert.html", "about.html", "concert.html", "--json")
    assert [bool(line["error"]) for line in lines(result)] == [True, False, True]
    assert (result.exit_code, len(server.requests)) == (1, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give a file"),
        (["--manifest", "no.jsonl"], "Cannot read"),
        (["a", "--dataset", "x"], "no dataset"),
    ],
)
def test_wrong_usage_exits_with_2(folder, arguments, message):
    result = read(*arguments)
    assert (result.exit_code, result.stdout, message in result.stderr) == (2, "", True)


def test_a_real_small_model_leaves_codes_reading_as_it_is(folder, small_model):
    (line,) = lines(read("concert.html", "--json", env=small_model.environment()))
    (record,) = line["records"]
    assert (record["title"], record["start_time"], record["price_min"], record["venue"]) == (
        "Brumes",
        "20:30",
        9,
        None,
    )
    assert line["model"]["output_tokens"] > 0


@pytest.mark.skipif(not SHARED.is_dir(), reason="the labelled pages of ../shared are not here")
def test_the_ranker_alone_keeps_its_scores_on_the_labelled_pages(server, folder):
    labels = SHARED / "data/pages/labels.jsonl"
    result = read("--manifest", labels, "--json")
    (folder / "results.jsonl").write_text(result.stdout, encoding="utf-8")
    command = [sys.executable, SHARED / "score.py", "pages", labels, "results.jsonl"]
    scores = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert result.exit_code == 0
    assert scores["evidence_recall"] >= 0.98
    assert scores["capture_chars"]["mean"] <= 1500
    assert scores["field_recall"] >= 0.85
    assert scores["field_precision"] >= 0.92
