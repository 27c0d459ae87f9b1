"""Dry runs, applying, undoing, and stopping to ask."""

import json
import os
import pty
import subprocess
from contextlib import ExitStack

from tests.project import GLANEUR
from tests.publish.receiver import SECRET, Receiver
from tests.replay.town import SHOUT
from tests.web import listing


def test_a_fix_is_tried_then_applied_with_ids_and_corrections_kept_then_undone(project, town, web):
    town.post(4)
    town.post(2, "city")
    project.run()
    project.glaneur("correct", project.export("notices")[0]["id"], "subject", "By hand")
    before, documents, messages = project.export("notices"), town.documents(), project.count("outbox")
    web.asked()
    town.reader(SHOUT)

    tried = town.replay("--from", "capture", "--dry-run")
    (field,) = tried["datasets"][0]["fields"]
    assert (tried["status"], field["field"], field["changed"], field["lost"]) == ("ready", "subject", 5, 0)
    assert {(one["before"], one["after"]) for one in field["examples"]} == {("roads", "ROADS")}
    assert (project.export("notices"), town.documents()) == (before, documents)
    assert project.count("outbox") == messages
    assert project.column("select distinct subject from glaneur_dbt.notices") == ["roads"]
    assert not project.column("select 1 from pg_namespace where nspname like '%scratch'")
    assert '"roads" -> "ROADS"' in project.glaneur("replay", "--show", "1").stdout
    assert web.asked() == []

    project.run()
    assert project.export("notices") == before, "a night accepts nothing of a dry run"
    assert project.column("select distinct verdict from runs where kind = 'replay'") == ["pending"]
    web.asked()

    assert town.replay("--apply", "1")["datasets"][0]["items"] == {"updated": 5}
    after = project.export("notices")
    assert [item["id"] for item in after] == [item["id"] for item in before]
    assert [item["subject"] for item in after] == ["By hand", *["ROADS"] * 5]
    assert project.column("select count(distinct published_at) from item_versions where version = 2") == [2]
    assert project.states() == {"published": 6}
    assert not project.json("publish")["datasets"][0]["built"]

    assert town.replay("--undo")["status"] == "undone"
    assert (project.export("notices"), town.documents()) == (before, documents)
    assert web.asked() == []
    assert [one["status"] for one in town.replay("--list")["replays"]] == ["undone"]


def test_a_small_sites_loss_stops_the_whole_replay_until_a_person_agrees(project, town):
    town.post(30)
    town.post(3, "city")
    project.run()
    before = project.export("notices")
    town.reader(f'{SHOUT}; fields["reference"][0] == "c" and fields.pop("scan")')

    stopped = town.replay("--from", "extract", status=1)
    assert stopped["reasons"] == ["3 of 3 notices of city would lose their scan."]
    project.glaneur("publish")
    assert project.export("notices") == before

    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"y\n")
    asked = subprocess.run(
        [GLANEUR, "replay", "--apply", "1"],
        stdin=terminal,
        capture_output=True,
        text=True,
        env=os.environ | project.environment,
    )
    os.close(keyboard), os.close(terminal)
    assert (asked.returncode, "Apply it all the same?" in asked.stderr) == (0, True), asked.stderr
    assert {(one["subject"], one["scan"]) for one in project.export("notices")} == {
        ("ROADS", "none"),
        ("ROADS", None),
    }


def test_losing_whole_records_stops_too_and_undoing_brings_them_back(project, town):
    town.post(12)
    project.run()
    before = project.export("notices")
    town.reader("continue")
    reasons = town.replay("--from", "capture", status=1)["reasons"]
    assert "12 notices would be withdrawn." in reasons
    town.replay("--from", "capture", "--accept-losses")
    assert project.states() == {"discarded": 12}
    assert "gave way" in project.glaneur("replay", "--apply", "1", status=2).stderr
    town.replay("--undo", "2")
    assert (project.export("notices"), project.states()) == (before, {"published": 12})


def test_a_build_that_fails_changes_nothing_and_new_models_are_compared(project, town):
    town.post(4)
    project.run()
    before, model = project.export("notices"), town.file.parent / "models" / "notices.sql"
    source = model.read_text()
    model.write_text("select no_such_column")
    town.reader(SHOUT)
    assert "has changed nothing" in project.glaneur("replay", "--from", "capture", "-y", status=1).stderr
    assert (project.export("notices"), project.current("subject")) == (before, ["roads"] * 4)

    model.write_text(source.replace("max(subject)", "initcap(max(subject))"))
    assert town.replay("--from", "normalise")["datasets"][0]["fields"][0]["changed"] == 4
    assert set(town.subjects().values()) == {"Roads"}
    assert "nothing to undo" in project.glaneur("replay", "--undo", "2", status=2).stderr


def test_from_publish_sends_the_selected_items_again(project, town):
    with ExitStack() as cleanup:
        receiver = Receiver()
        cleanup.callback(receiver.stop)
        project.environment |= {"GLANEUR_WEBHOOK_URL": receiver.url, "GLANEUR_WEBHOOK_SECRET": SECRET}
        town.post(3)
        project.run()
        item = project.export("notices")[1]["id"]
        assert town.replay("--from", "publish", "--dry-run")["datasets"][0]["items"] == {"sent again": 3}
        town.replay("--from", "publish", "--id", item)
    sent = project.rows("select topic, key from outbox where delivered_at is not null order by id")
    assert (sent[3:], project.count("item_versions")) == ([("notices.updated", item)], 3)


def test_sittings_keep_their_ids_when_a_fix_moves_all_their_times(project, web, tmp_path):
    web.pages["/"] = listing("/show")
    place = {"name": "Le Globe", "address": {"addressLocality": "Tours"}}
    show = {"@type": "Event", "name": "Hamlet", "offers": {"price": 9}, "location": place}
    sittings = json.dumps([show | {"startDate": f"2099-03-0{day}T19:00Z"} for day in (1, 2, 3)])
    web.pages["/show"] = f"<html><script type='application/ld+json'>{sittings}</script><h1>Hamlet</h1>"
    project.event_site("globe", web.url, 'version=1, timezone="Europe/Helsinki"')
    file = tmp_path / "fair.csv"
    file.write_text("title,start\nFair,2099-05-01 10:00\n")
    project.glaneur("import", str(file))
    project.run()
    before = project.export("events")
    project.event_site("globe", web.url)
    assert project.json("replay", "--from", "capture")["documents"]["unchanged"] == 1
    after = project.export("events")
    assert [[one["start_time"] for one in events[:3]] for events in (before, after)] == [
        ["21:00"] * 3,
        ["20:00"] * 3,
    ]
    assert [one["id"] for one in after] == [one["id"] for one in before]
