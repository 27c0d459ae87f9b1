"""A feed's address may hold its key, so it reaches no entry, record or error."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glaneur import Entry, icalendar
from glaneur.acquire.discovery import load_connector
from glaneur.acquire.listed import entry_url
from glaneur.errors import ConnectorError
from tests.formats.calendars import calendar, event
from tests.navigator import Navigator, shown
from tests.web import Reply

KEY = "private-9f2c"
PATH = f"/calendar/{KEY}/basic.ics"
FEED = f"https://host.example{PATH}"
LABEL = "feed:https://host.example/"


@pytest.mark.parametrize(
    ("href", "feed", "expected"),
    [
        ("", FEED, LABEL),
        ("#event-3", FEED, LABEL),
        ("?event=3", FEED, LABEL),
        ("mailto:desk@host.example", FEED, LABEL),
        (FEED, FEED, LABEL),
        (f"http://host.example{PATH}?event=3#top", FEED, LABEL),
        ("shows/3", FEED, "https://host.example/shows/3"),
        ("https://venue.example/3", FEED, "https://venue.example/3"),
        ("https://host.example/?p=3", "https://host.example/?ical=1", "https://host.example/?p=3"),
        ("https://host.example/?p=3", "https://host.example/", "https://host.example/?p=3"),
        ("shows/3", "file:agenda.ics", "file:agenda.ics"),
    ],
)
def test_an_entry_has_its_public_page_or_the_label_of_its_feed(href, feed, expected):
    assert entry_url(href, feed) == expected


@given(st.text("ab./?#:; \t", max_size=8))
def test_no_relative_link_takes_the_key_from_its_feed(href):
    assert KEY not in entry_url(href, FEED)


def test_a_calendar_lends_only_its_origin_to_its_entries_and_their_links(web):
    web.pages[PATH] = calendar(event(IMAGE="poster.jpg", X_TICKETS_URL="book"))
    run = Navigator(lambda site: icalendar(site, web.url + PATH))
    assert [entry.url for entry in run.things] == [f"feed:{web.url}/"]
    assert shown(run.records(), "image", "booking_url") == [(f"{web.url}/poster.jpg", f"{web.url}/book")]


def test_the_entries_of_a_json_feed_keep_their_keys_and_lose_its_address(web):
    web.pages[PATH] = json.dumps([{"id": 1}, {"id": 2, "page": "shows/2"}])
    run = Navigator(lambda site: site.get(web.url + PATH).entries("", key="id", url="page", format="row"))
    assert [(entry.key, entry.url) for entry in run.things] == [
        ("1", f"feed:{web.url}/"),
        ("2", f"{web.url}/shows/2"),
    ]


def test_an_entry_that_a_connector_makes_itself_loses_the_address_too(web):
    def navigate(site):
        page = site.get(web.url + PATH)
        yield Entry(web.url + PATH, "asked", "row", page.fetch_id, "1", "")
        yield Entry(page.url, "answered", "row", page.fetch_id, "2", "")

    web.pages = {
        PATH: Reply(status=302, headers={"Location": "moved.csv"}),
        f"/calendar/{KEY}/moved.csv": "a",
    }
    assert [entry.url for entry in Navigator(navigate).things] == [f"feed:{web.url}/"] * 2


@pytest.mark.parametrize("read", [icalendar, lambda site, url: site.feed(url)], ids=["icalendar", "rss"])
@pytest.mark.parametrize("path", [PATH, f"/My calendar/{KEY}"])
@pytest.mark.parametrize("reply", [Reply(status=403), calendar()], ids=["refused", "empty"])
def test_an_error_names_the_host_of_a_feed_and_not_its_path(web, read, path, reply):
    web.pages[path.replace(" ", "%20")] = reply
    error = Navigator(lambda site: read(site, web.url + path)).error
    assert f"{web.url}/***" in str(error)
    assert KEY not in str(error) + json.dumps(error.message.stored())


def test_a_connector_that_fails_to_load_does_not_quote_the_path(tmp_path):
    (tmp_path / "club.py").write_text(f"int('https://club.example/{KEY}/basic.ics')")
    with pytest.raises(ConnectorError, match=r"line 1: ValueError: .*'https://club.example/\*\*\*'"):
        load_connector(tmp_path, "club")
