"""A dataset that is not events goes through every stage, from the user's own folder."""

import re

import pytest

from glaneur.bundled import PACKAGE


@pytest.fixture
def feeds(project, web):
    feeds = {
        "town": [
            {"id": 1, "reference": "a-1", "subject": "Roads"},
            {"id": 2, "reference": "a-2", "subject": "Bins"},
        ],
        "county": [{"id": "x", "reference": "A-1", "subject": "Roads"}],
    }
    for site, entries in feeds.items():
        web.pages[f"/{site}"] = {"notices": entries}
        project.notice_feed(site, f"{web.url}/{site}")
    return feeds


def test_it_is_merged_published_and_exported_and_a_quiet_night_builds_nothing(project, feeds):
    (first,) = project.json("run")["datasets"]
    assert (first["dataset"], first["built"], first["changes"]) == ("notices", True, {"created": 2})
    items = project.export("notices")
    assert [(item["reference"], sorted(source["key"] for source in item["sources"])) for item in items] == [
        ("A-1", ["1", "x"]),
        ("A-2", ["2"]),
    ]
    assert project.states() == {"published": 3}
    assert project.export("events") == []

    for arguments in ((), ("--revisit",)):
        assert not project.json("run", *arguments)["datasets"][0]["built"]
        assert project.export("notices") == items
        assert project.states() == {"published": 3}


def test_a_failed_dbt_test_keeps_the_last_good_items(project, feeds):
    project.run()
    items = project.export("notices")
    del feeds["town"][1]["subject"]
    assert "not_null_notices_subject" in project.glaneur("run", status=1).stderr
    assert project.export("notices") == items
    assert [alert["kind"] for alert in project.json("status", status=1)["alerts"]] == ["failed_publish"]

    feeds["town"][1]["subject"] = "Trees"
    project.run("--until", "normalise")
    assert project.export("notices") == items
    assert not project.json("run")["datasets"][0]["built"]
    assert project.export("notices") == [items[0], items[1] | {"subject": "Trees"}]
    assert project.json("status")["ok"]


def test_it_has_feeds_corrections_and_discards_with_no_model_of_its_own_for_them(project, feeds):
    def feed():
        stored = project.workspace.blobs.client.get_object(
            Bucket=project.settings.s3_bucket, Key="feeds/notices.jsonl"
        )
        return stored["Body"].read().decode()

    project.run()
    roads, bins = project.export("notices")
    assert feed() == project.glaneur("export", "notices").stdout
    assert "pinned_records" in project.glaneur("merge", roads["id"], bins["id"], status=2).stderr
    assert "It takes: --site" in project.glaneur("export", "notices", "--town", "x", status=2).stderr
    project.glaneur("correct", roads["id"], "subject", "Lanes")
    project.glaneur("discard", bins["id"])
    assert project.export("notices") == [roads | {"subject": "Lanes"}]
    assert feed() == project.glaneur("export", "notices").stdout


def test_the_lower_layers_name_no_field_of_an_event():
    layers = ("store", "acquire", "extract", "publish", "pipeline", "orchestration")
    files = [file for layer in layers for file in (PACKAGE / layer).rglob("*.py")]
    assert len(files) > 30
    assert [file.name for file in files if re.search('start_date"|price_min|is_free', file.read_text())] == []
