"""From a regulator's corrections to what exports and webhooks say."""

import csv
import io
import json
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

from glaneur.datasets.dbt import Project, run_dbt
from glaneur.datasets.filings import DATASET
from tests.filings.documents import Filing, Trade, fi_export, fi_rows, sec_submission
from tests.filings.regulators import Amf, Fi, Sec
from tests.publish.receiver import SECRET, Receiver
from tests.web import Reply

DAY, FILED, LATER, LATEST = (date(2026, 3, day) for day in (2, 3, 5, 6))
DAYS = ("--since", "2026-03-03", "--before", "2026-03-07")
SALE, OTHER = Trade(DAY, "100", "10", buys=False), Trade(DAY, "250", "12", buys=False)
DEARER, DEAREST = replace(SALE, price="11"), replace(SALE, price="11.5")

# The original's lines, each amendment's, the prices that count in the end, and how many lines are flagged.
CASES = {
    "One line restated": ([SALE, OTHER], [[DEARER]], [11, 12], 0),
    "All restated": ([SALE, OTHER], [[OTHER, DEARER]], [11, 12], 0),
    "A line added": ([SALE], [[SALE, DEARER]], [10, 11], 1),
    "Twins restated": ([SALE, SALE], [[SALE, DEARER]], [10, 11], 0),
    "Which twin": ([SALE, SALE], [[DEARER]], [10, 10, 11], 1),
    "Nothing alike": ([SALE], [[OTHER]], [10, 12], 1),
    "Amended twice": ([SALE], [[DEARER], [DEAREST]], [11.5], 0),
    "Amended back": ([SALE], [[DEARER], [SALE]], [10], 0),
}


def export(project, *options):
    return list(map(json.loads, project.glaneur("export", "filings", *options).stdout.splitlines()))


def test_what_matches_without_doubt_is_superseded_and_the_rest_is_flagged(project, web):
    for regulator in (Sec(web), Amf(web)):
        regulator.install(project)
        for number, (name, (lines, amendments, _, _)) in enumerate(CASES.items(), 1):
            regulator.publish(
                original := Filing(number * 10, FILED, tuple(lines), issuer=name, owners=(name,))
            )
            for rank, (day, restated) in enumerate(zip((LATER, LATEST), amendments, strict=False), 1):
                regulator.publish(original.amended(number * 10 + rank, day, *restated))
    project.run(*DAYS)
    for site in ("sec", "amf"):
        found = {}
        for name in CASES:
            lines = export(project, "--site", site, "--where", f"person={name}")
            found[name] = (
                sorted(line["price"] for line in lines),
                sum(bool(line["flags"]) for line in lines),
            )
        assert found == {name: case[2:] for name, case in CASES.items()}

    twice = ("--site", "sec", "--where", "issuer=twice amended")
    assert [(one["status"], one["superseded_by"]) for one in export(project, *twice, "--all")] == [
        ("superseded", "0000000001-26-000071/1"),
        ("superseded", "0000000001-26-000072/1"),
        ("current", None),
    ]
    for day, prices in {
        "2026-03-02": [],
        "2026-03-04": [10],
        "2026-03-05": [11],
        "2026-03-09": [11.5],
    }.items():
        assert [one["price"] for one in export(project, *twice, "--public-at", f"{day}T23:00Z")] == prices

    assert project.json("audit")["problems"] == [], "The feed leaves out what is superseded, and is sound."

    doubts = project.json("review", "filings")["review"]
    assert len(doubts) == 6
    assert any("may replace 2026DD0000050/1, 2026DD0000050/2" in one["details"]["flag"] for one in doubts)
    project.glaneur("correct", doubts[0]["id"], "status", "current")
    assert len(project.json("review", "filings")["review"]) == 5

    models = Project.of(DATASET, project.settings)
    with project.workspace.database() as db:
        run_dbt(db, models, "test", "--select", "path:models/filings,test_type:unit")
    assert "PASS int_filings__supersessions::" in (models.folder / "dbt.log").read_text()


def test_a_change_in_place_keeps_its_id_its_past_and_every_digit(project, web):
    exact, receiver = "123456789012345.6789", Receiver()
    project.environment |= {"GLANEUR_WEBHOOK_URL": receiver.url, "GLANEUR_WEBHOOK_SECRET": SECRET}
    sec, fi = Sec(web), Fi(web)
    for regulator in (sec, fi):
        regulator.install(project)
    sec.publish(Filing(1, FILED, (SALE, OTHER)))
    fi.publish(revised := Filing(1, FILED, (SALE,)), cancelled := Filing(2, FILED, (OTHER,)))
    project.run(*DAYS)
    before, then = export(project), datetime.now(UTC).isoformat()
    assert not project.json("run", *DAYS, "--revisit")["datasets"][0]["built"]

    sec.publish(Filing(1, FILED, (replace(SALE, quantity=exact),)))
    fi.publish(replace(revised, status="Reviderad"), replace(cancelled, status="Makulerad"))
    fi.publish(revised.amended(3, LATER, DEARER))
    receiver.taken.clear()
    project.run(*DAYS, "--revisit")
    receiver.stop()

    assert [(one["quantity"], one["price"]) for one in export(project)] == [(exact, 10), (100, 11)]
    assert export(project)[0]["id"] == before[0]["id"]
    assert export(project, "--as-of", then) == before
    assert export(project, "--as-of", "2020-01-01") == []
    history = export(project, "--history", "--where", f"id={before[0]['id']}")
    assert [(one["version"], one["quantity"]) for one in history] == [(1, 100), (2, exact)]
    table = project.glaneur("export", "filings", "--format", "csv", "--history").stdout
    assert exact in [row["quantity"] for row in csv.DictReader(io.StringIO(table))]
    assert sorted(
        (one["type"], one["data"]["status"], one["data"]["quantity"]) for one in receiver.taken
    ) == [
        ("filings.cancelled", "cancelled", 250),
        ("filings.created", "current", 100),
        ("filings.updated", "current", exact),
        ("filings.updated", "superseded", 100),
        ("filings.withdrawn", "withdrawn", 250),
    ]
    feed = project.workspace.blobs.client.get_object(
        Bucket=project.settings.s3_bucket, Key="feeds/filings.jsonl"
    )
    assert list(map(json.loads, feed["Body"].read().splitlines())) == export(project)


def test_a_filing_that_the_amf_takes_down_is_withdrawn_on_the_second_night(project, web):
    (amf := Amf(web)).install(project)
    today = datetime.now(UTC).date()
    amf.fill(today - timedelta(2), today - timedelta(2), per_day=8)
    project.run()
    web.pages[amf.document_path(amf.filings[1])] = Reply(status=451)
    for status in (1, 0):
        project.rows("update documents set due_at = now() - interval '1 hour' where key like '%%01'")
        project.run(status=status)
    assert len(export(project)) == 7
    assert [one["filing"] for one in export(project, "--where", "status=withdrawn")] == ["2026DD0000001"]


def test_files_can_be_imported_and_one_filing_from_two_places_counts_once(project, tmp_path):
    filing = Filing(1, FILED, (SALE, SALE))
    (tmp_path / "export.csv").write_bytes(fi_export(fi_rows(filing)))
    for name in ("one.txt", "copy.txt"):
        (tmp_path / name).write_text(sec_submission(filing))
    for name, until in (("export.csv", "check"), ("one.txt", "check"), ("copy.txt", "publish")):
        project.glaneur("import", str(tmp_path / name), "--dataset", "filings", "--until", until)
    assert [(one["regulator"], len(one["sources"])) for one in export(project)] == [("sec", 2)] * 2 + [
        ("fi", 1)
    ] * 2
    assert "FIELD=VALUE" in project.glaneur("export", "filings", "--where", "kind", status=2).stderr
    assert "issuer" in project.glaneur("export", "filings", "--where", "title=x", status=2).stderr


def test_a_filing_is_looked_at_again_twice_and_then_left():
    lines = [{"published_on": "2026-03-03"}]
    looks = [DATASET.revisit(lines, datetime(2026, *day, tzinfo=UTC)) for day in ((3, 4), (3, 11), (4, 3))]
    assert [look and look.date() for look in looks] == [date(2026, 3, 10), date(2026, 4, 2), None]
