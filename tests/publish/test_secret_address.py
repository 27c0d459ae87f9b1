"""A feed's own address is its operator's: the path may be the key to private events."""

import json
from urllib.parse import urljoin

import psycopg
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glaneur.acquire.addresses import up_to_key, without_keys
from glaneur.acquire.listed import entry_url
from glaneur.messages import quote
from glaneur.store import bucket
from glaneur.store.incidents import set_incident
from glaneur.store.migrate import migrate, revisions
from tests.formats.calendars import calendar, event
from tests.web import Reply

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
    planted = {"booking_url": f"{address}#book", "description": f"S'abonner : {address}. Voir {PAGE}."}
    if address.endswith(".ics"):
        planted["image"] = urljoin(address, "poster.jpg")
    for table in ("records", "item_versions"):
        project.rows(f"alter table {table} disable trigger unchangeable")
        project.rows(f"update {table} set fields = fields || %s", json.dumps(planted))
        project.rows(f"alter table {table} enable trigger unchangeable")
    never = quote("https://icloud.example/published/2/SEKRETnever did not answer.")
    project.rows("update steps set error = %s where name = 'list'", json.dumps(never.stored()))
    assert KEY in json.dumps(project.export("events"))
    with project.workspace.database() as db:
        db.execute("update alembic_version set version_num = '0011'")
        migrate(db, lambda: psycopg.connect(project.settings.database_url.get_secret_value()), to="0012")
        db.execute("update alembic_version set version_num = %s", (revisions()[-1],))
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
    assert {(one["booking_url"], one["image"], one["description"]) for one in project.export("events")} == {
        (None, None, f"S'abonner : ***. Voir {PAGE}.")
    }
    assert project.column("select error from steps where name = 'list'") == [
        "https://icloud.example/*** did not answer."
    ]
    assert KEY not in json.dumps(receiver.taken) + str(project.rows("table records"))


def test_a_feed_that_cites_itself_does_not_publish_its_address(project, address, web):
    path = address.removeprefix(web.url)
    citing = event(DTSTART=START, X_TICKETS_URL=address, DESCRIPTION=f"Voir {address} et {PAGE}")
    web.pages[path] = web.pages[path.partition("?")[0]] = calendar(citing)
    project.check()
    assert project.rows("select fields ->> 'booking_url' as link, fields ->> 'description' from records") == [
        (None, f"Voir *** et {PAGE}")
    ]


@pytest.mark.parametrize(
    ("path", "worked_once"), [(f"/{KEY}/events.json", False), ("/s3cr/events.json", True)]
)
def test_a_json_feed_that_fails_is_named_by_its_origin(project, web, path, worked_once):
    body = f'yield from site.get("{web.url}{path}").entries("", key="id", url="link", format="json")'
    project.connector("town", body, 'version=1, dataset="notices"')
    if worked_once:
        web.pages[path] = [{"id": "A", "reference": "A", "link": PAGE}]
        project.check()
    web.pages[path] = Reply(status=403)
    (error,) = project.check(status=1)["town"]["errors"]
    assert f"{web.url}/*** answered HTTP 403" in error


@pytest.mark.parametrize(
    ("feed", "page"),
    [
        ("/agenda/feed.ics", "/agenda/event/12"),
        (f"/{KEY}/feed.ics", "/event/12"),
        ("/secret/a.ics", "/event/12"),
    ],
)
def test_a_relative_link_keeps_only_folders_that_are_words(feed, page):
    assert entry_url("event/12", f"https://a.example{feed}") == f"https://a.example{page}"


@given(
    st.uuids().map(str)
    | st.just("SECRETword")
    | st.from_regex(r"[a-z]{3}[0-9][A-Za-z]{8,30}", fullmatch=True)
)
def test_a_key_is_told_from_words(key):
    words = "https://a.example/programmation2026/AgendaCulturel/saison-2026-2027/f%C3%AAtes%20populaires"
    assert (up_to_key(words), without_keys(words)) == (None, words)
    assert up_to_key(f"{words}/{key}/basic.ics?export") == f"{words}/{key}"
    assert without_keys(f"See {words}/{key}.ics.") == "See https://a.example/***."
