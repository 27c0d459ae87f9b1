import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glaneur import Link, Site
from glaneur.acquire import addresses
from glaneur.acquire.page import Page
from glaneur.acquire.site import Interval
from glaneur.capture.content import Raw
from glaneur.capture.json_entry import capture_json
from glaneur.errors import ConnectorError
from tests.web import listing

HOME = "https://theatre.example"
NOW = datetime(2027, 1, 1, tzinfo=UTC)


def page(body, url=f"{HOME}/saison/"):
    return Page(Raw(body.encode(), url), 1)


def paths_through(pages):
    site = Site(Interval(NOW, NOW), lambda url: page(pages(url.removeprefix(HOME)), url))
    return [found.url.removeprefix(HOME) for found in site.pages(f"{HOME}/1", next="a[rel=next]")]


def test_links_are_absolute_distinct_and_web_addresses_only():
    hrefs = [
        "a",
        " a#prix ",
        "a?utm_source=x",
        "/b?y=2&x=1",
        "/b?x=1&y=2",
        "#top",
        "",
        "mailto:x@y.example",
        "http://[",
    ]
    assert [link.key for link in page(listing(*hrefs)).links("a")] == [
        f"{HOME}/saison/a",
        f"{HOME}/b?x=1&y=2",
    ]


def test_links_follow_the_pages_base():
    found = page('<html><head><base href="/fr/"></head><body><a href="a">A</a>').links("a")
    assert found == [Link(f"{HOME}/fr/a")]


@pytest.mark.parametrize(
    ("selector", "message"),
    [("h2 a", "found nothing"), ("li", "none with a web address"), ("a[", "not a CSS")],
)
def test_a_selector_that_finds_no_link_fails_loudly(selector, message):
    with pytest.raises(ConnectorError, match=message):
        page(listing("a")).links(selector)


def test_optional_links_may_be_absent():
    assert page(listing("a")).links("h2 a", optional=True) == []


def test_paging_ends_at_a_page_that_points_to_itself():
    assert paths_through({"/1": listing("a", next="/2"), "/2": listing("b", next="/2")}.get) == ["/1", "/2"]


def test_paging_that_loops_or_never_ends_is_noticed():
    with pytest.raises(ConnectorError, match="loops"):
        paths_through({"/1": listing("a", next="/2"), "/2": listing("b", next="/1")}.get)
    with pytest.raises(ConnectorError, match="limit of 500 pages"):
        paths_through(lambda path: listing("a", next=f"/{int(path[1:]) + 1}"))


@pytest.mark.parametrize(
    "body", ['{"items": 3}', '{"items": [1]}', '{"items": [{}]}', '{"items": [{"id": null}]}', "[]"]
)
def test_a_feed_of_another_shape_fails_loudly(body):
    with pytest.raises(ConnectorError):
        page(body).entries("/items", key="id", format="json")


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(st.characters(min_codepoint=1, codec="utf-8")),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab/~"), inner, max_size=3),
    max_leaves=5,
)


@given(st.lists(json_values, max_size=4))
def test_each_entrys_locator_leads_back_to_it(values):
    objects = [{"id": number, "value": value} for number, value in enumerate(values)]
    body = json.dumps({"items": objects})
    entries = page(body).entries("/items", key="id", format="json")
    captured = [
        capture_json(Raw(body.encode(), HOME, locator=entry.locator)).structured[0] for entry in entries
    ]
    assert captured == objects


@given(
    st.text(st.sampled_from("aé%/:?&=#[]@ .+0\\\0"), max_size=20), st.sampled_from(["", "//", "http://", "/"])
)
def test_any_href_gives_a_usable_link_or_none(text, start):
    if url := addresses.resolve(start + text, HOME):
        assert Link(url).key == addresses.canonical(url)
        assert addresses.origin(url).startswith("http")
