"""A replay beside the nightly runs: their failures, their held runs, and being killed."""

import os
import subprocess
import time
from datetime import UTC, datetime

from glaneur.store.runs import open_run
from tests.project import GLANEUR
from tests.replay.town import SHOUT
from tests.web import listing


def wait_for(condition):
    for _ in range(2400):
        if condition():
            return
        time.sleep(0.05)
    raise TimeoutError


def held(project):
    return project.column(
        "select site from incidents where kind = 'failed_quality_check' and closed_at is null"
    )


def test_a_newer_fetch_wins_over_a_replay_of_the_older(project, town, web):
    town.post(2)
    project.check()
    town.reader(SHOUT)
    town.replay("--from", "capture", "--dry-run")
    town.reader()
    web.pages["/town/0"]["subject"] = "bridges"
    project.check("--revisit")
    documents = town.documents()
    town.replay("--apply", "1")
    assert town.subjects() == {"TOWN0": "bridges", "TOWN1": "ROADS"}
    assert [row[2:4] for row in town.documents()] == [row[2:4] for row in documents]


def test_a_dry_run_that_gives_way_leaves_nothing_behind(project, town, web):
    town.post(2)
    project.check()
    web.pages["/town/0"]["subject"] = "bridges"
    for _ in range(2):
        town.reader(SHOUT)
        town.replay("--from", "fetch", "--dry-run")
        assert [project.count(table) for table in ("captures", "readings", "records")] == [3, 4, 4]
    assert "gave way" in project.glaneur("replay", "--apply", "1", status=2).stderr


def test_applying_waits_for_a_listing_that_adds_the_same_link(project, town, web):
    town.post(1)
    web.pages["/town"] += '<p><a href="/extra">One more</a></p>'
    project.check()
    file = project.settings.connectors / "town.py"
    file.write_text(file.read_text().replace('"li a"', '"a"'))
    assert town.replay("--from", "list", "--dry-run")["links"] == 1
    with project.workspace.database() as db, db.transaction():
        db.execute("select from sites for no key update")
        process = subprocess.Popen([GLANEUR, "replay", "--apply", "1"], env=os.environ | project.environment)
        waiting = "pg_locks where locktype = 'transactionid' and not granted"
        wait_for(lambda: project.count(waiting) or process.poll() is not None)
        db.execute(
            "insert into documents (site, key, url, format, state) "
            "select site, key, url, format, 'listed' from replay_links"
        )
    assert (process.wait(), project.count("documents")) == (0, 2)


def test_a_fix_mends_failed_documents(project, town):
    town.post(4)
    town.reader("1 / 0")
    project.check(status=1)
    town.reader()
    assert town.replay("--from", "extract", "--state", "failed")["datasets"][0]["items"] == {"created": 4}
    assert project.states() == {"published": 4}
    assert project.column("select kind from incidents where closed_at is null") == []


def test_only_a_real_fix_mends_a_held_run_however_much_else_is_replayed(project, town, web):
    town.post(40)
    project.check()
    town.post(48)
    for number in range(40, 48):
        web.pages[f"/town/{number}"] = {"reference": f"town{number}", "topic": "bridges"}
    project.check(status=1)
    town.reader(version=2)
    assert "stays held" in town.replay("--from", "capture", "--accept-losses", status=1)["refusals"][0]
    assert town.replay("--from", "capture", "--id", f"{web.url}/town/41", status=1)["refusals"]
    assert (len(town.subjects()), held(project)) == (40, ["town"])

    town.reader('fields.setdefault("subject", line.get("topic"))', version=2)
    town.replay("--from", "capture")
    assert (town.subjects()["TOWN47"], held(project)) == ("bridges", [])
    town.replay("--undo")
    assert (project.count("current_records"), held(project)) == (40, ["town"])


def test_what_is_held_for_a_short_listing_stays_held(project, town, web):
    town.post(12)
    project.check()
    web.pages["/town"], web.pages["/new"] = listing("/new"), {"reference": "new", "subject": "roads"}
    project.check(status=1)
    assert town.replay("--from", "capture", status=1)["refusals"]
    assert ("new" in project.current("reference"), held(project)) == (False, ["town"])


def test_it_waits_while_a_site_is_being_collected(project, town):
    town.post(1)
    project.check()
    now = datetime.now(UTC)
    command = [GLANEUR, "replay", "--from", "capture", "--dry-run"]
    with project.workspace.database() as db, open_run(db, "town", (now, now), None):
        process = subprocess.Popen(command, env=os.environ | project.environment, stderr=subprocess.PIPE)
        assert any(b"waiting for the nightly runs" in line for line in process.stderr)
        (running,) = town.replay("--list")["replays"]
        assert (running["status"], running["documents"]["waiting"]) == ("running", 1)
    process.communicate()
    assert process.returncode == 0


def test_a_killed_replay_goes_on_and_two_commands_share_one(project, town, web, tmp_path):
    notices = [{"id": number, "reference": f"N{number}", "subject": "roads"} for number in range(1100)]
    web.pages["/"] = {"notices": notices}
    project.notice_feed("town", web.url)
    project.check()
    gate = tmp_path / "open"
    stall = f'while line["id"] % 400 == 399 and not Path("{gate}").exists(): __import__("time").sleep(0.05)'
    town.reader(f"{SHOUT}\n        {stall}")

    def start():
        command = [GLANEUR, "replay", "--from", "capture"]
        return subprocess.Popen(command, env=os.environ | project.environment, stdout=subprocess.DEVNULL)

    process = start()
    wait_for(lambda: project.count("readings") > 1100)
    process.kill()
    process.wait()
    assert set(project.current("subject")) == {"roads"}
    processes = [start(), start()]
    wait_for(lambda: project.count("pg_locks where locktype = 'advisory' and not granted"))
    gate.touch()
    assert [process.wait() for process in processes] == [0, 0]
    assert (project.count("replays"), project.count("readings")) == (1, 2200)
    assert set(town.subjects().values()) == {"ROADS"}
