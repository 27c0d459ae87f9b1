"""A feed's own address is its operator's: the path may be the key to private events."""

import json

import pytest

from glaneur.messages import quote
from glaneur.store import bucket
from glaneur.store.incidents import set_incident
from tests.formats.calendars import calendar, event

KEY = "9f2c41d07be3"
START = ";TZID=Europe/Paris:20990305T203000"
PAGE = "https://club.example/bal"


@pytest.fixture(params=[f"/calendar/ical/x/private-{KEY}/basic.ics", f"/dav/{KEY}?export&token=t0p_secret"])
def address(request, project, web):
    entries = event(DTSTART=START), event(UID="two", SUMMARY="Bal", DTSTART=START, URL=PAGE)
    web.pages[request.param] = web.pages[request.param.partition("?")[0]] = calendar(*entries)
    address = f"{web.url}{request.param}"
    project.connector("club", f'yield from icalendar(site, "{address}")')
    return address


def all_that_is_published(project):
    blobs = project.workspace.blobs
    feeds = [blobs.named(one["Key"]).decode() for one in bucket.objects(blobs, "feeds/")]
    asked = [("--format", name) for name in ("jsonl", "csv", "ics", "jsonld")] + [("--history",)]
    assert len(feeds) == 4
    return "".join([*feeds, *(project.glaneur("export", "events", *one).stdout for one in asked)])


def urls(project):
    return {item["title"]: item["sources"][0]["url"] for item in project.export("events")}


def test_a_source_is_its_public_page_or_null(project, address, receiver):
    project.run()
    assert urls(project) == {"Concert": None, "Bal": PAGE}
    assert len(receiver.taken) == 2
    assert KEY not in all_that_is_published(project) + json.dumps(receiver.taken)


def test_the_migration_takes_out_what_was_published_before(project, address, receiver, web):
    project.run()
    # As the first release left it.
    masked = address.replace("t0p_secret", "***")
    project.rows("update documents set url = %s where key = 'one'", address)
    project.rows("alter table item_versions disable trigger unchangeable")
    project.rows(
        "update item_versions set sources = jsonb_set(sources, '{0,url}', to_jsonb(%s::text)) "
        "where fields ->> 'title' = 'Concert'",
        address,
    )
    project.rows("alter table item_versions enable trigger unchangeable")
    project.rows("update datasets set edition = edition + 1")
    with project.workspace.database() as db:
        set_incident(db, "failed_run", "club list", quote(f"{address} answered HTTP 500. See {PAGE}."))
    project.rows(
        "insert into messages (topic, subject, text, html) values ('alert', 'club', %s, %s)",
        f"It was: {masked[:-3]}…",
        f"<p>{masked.replace('&', '&amp;')}</p>",
    )
    assert KEY in json.dumps(project.export("events"))
    project.rows("update alembic_version set version_num = '0011'")
    receiver.taken.clear()

    project.json("publish")

    assert urls(project) == {"Concert": None, "Bal": PAGE}
    assert KEY not in all_that_is_published(project)
    assert project.column("select message from incidents") == [
        f"{web.url}/*** answered HTTP 500. See {PAGE}."
    ]
    assert project.rows("select text, html from messages") == [
        (f"It was: {web.url}/***", f"<p>{web.url}/***</p>")
    ]
    assert project.column("select url from documents where key = 'one'") == [f"feed:{web.url}/"]
    assert receiver.taken == [], "No item has a new version."
