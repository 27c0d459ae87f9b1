"""A site outlives the name of its connector file."""

import shutil
from datetime import timedelta

import pytest

from tests.scripted_model import ScriptedModel
from tests.seasons.moving_venue import Venue, current, log_codes


@pytest.fixture
def venue(project, web, clock):
    venue = Venue(web)
    venue.serve("/{}")
    venue.list("/{}")
    project.event_site("halle", web.url)
    with ScriptedModel() as model:
        project.use_model(model)
        yield venue


def file(project, site):
    return project.settings.connectors / f"{site}.py"


def sites(project):
    return project.column("select name from sites order by name")


@pytest.mark.parametrize("nights_together", [0, 1])
def test_a_renamed_site_keeps_its_ids_and_follows_what_changed(project, venue, clock, nights_together):
    project.run()
    ids = {event["title"]: event["id"] for event in project.export("events")}
    shutil.copy(file(project, "halle"), file(project, "la_halle"))
    for _ in range(nights_together):
        clock.advance(days=1)
        project.check()
    file(project, "halle").unlink()
    del venue.days["brume"]
    venue.days["orage"] += timedelta(days=1)
    venue.list("/{}")
    for _ in range(3):
        clock.advance(days=1)
        project.check()
    project.run()
    events = {event["id"]: event for event in project.export("events")}
    assert sorted(events) == sorted(ids.values())
    assert (events[ids["orage"]]["start_date"], events[ids["brume"]]["status"]) == ("2027-06-02", "withdrawn")
    assert [source["site"] for source in events[ids["givre"]]["sources"]] == ["la_halle"]
    assert (sites(project), log_codes(project).count("site_renamed")) == (["la_halle"], 1)
    assert project.json("status")["sites"][0]["name"] == "la_halle"


def test_approvals_last_through_a_rename(project, venue, clock):
    project.environment["GLANEUR_APPROVE"] = "all"
    project.check()
    project.glaneur("approve", *map(str, project.column("select id from screened_records")))
    file(project, "halle").rename(file(project, "la_halle"))
    venue.note = "Venez nombreux."
    clock.advance(days=1)
    assert project.check()["la_halle"]["counters"]["records"] == len(current(project)) == 4


def test_a_renamed_feed_keeps_its_exclusion_and_what_was_forgotten(project, web):
    notices = [{"id": number, "reference": f"N{number}", "subject": f"Works {number}"} for number in range(4)]
    web.pages["/feed"] = {"notices": notices}
    project.notice_feed("town", f"{web.url}/feed")
    project.run()
    project.glaneur("forget", "0", "--site", "town", "-y")
    project.glaneur("exclude", "notices", "--site", "town", "--reason", "terms")
    notices[0]["subject"] = "Edited"
    file(project, "town").rename(file(project, "city"))
    assert project.run()["city"]["counters"]["new"] == 0
    assert project.export("notices") == []
    project.glaneur("forget", "1", "--site", "city", "-y")
    assert project.count("item_versions where fields ->> 'reference' = 'N1'") == 0


def test_no_site_is_taken_over_by_an_unrelated_one_nor_while_its_file_is_broken(project, web):
    for feed in ("works", "votes"):
        web.pages[f"/{feed}"] = {"notices": [{"id": id, "reference": f"{feed} {id}"} for id in range(3)]}
    project.notice_feed("works", f"{web.url}/works")
    project.check()
    source = file(project, "works").read_text()
    file(project, "works").unlink()
    project.notice_feed("votes", f"{web.url}/votes")
    project.check()
    file(project, "works").write_text("def broken(")
    file(project, "copy").write_text(source)
    project.check("copy")
    assert sites(project) == ["copy", "votes", "works"]
