import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glaneur import Link
from glaneur.acquire import addresses
from glaneur.acquire.page import Page
from glaneur.capture.content import Raw
from glaneur.capture.json_entry import capture_json
from glaneur.errors import ConnectorError
from tests.web import listing

HOME = "https://theatre.example"


def page(body, url=f"{HOME}/saison/"):
    return Page(Raw(body.encode(), url), 1)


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


def hashes(cards):
    found = page(f"<html><body><nav><a href=/>Home</a></nav><main>{cards}</main>").links("main a")
    return {link.url.rpartition("/")[2]: link.content_hash for link in found}


@pytest.mark.parametrize("tag", ["li", "div"])
def test_a_links_hash_follows_its_own_card_and_no_other(tag):
    def card(name, words="5 March"):
        return f"<{tag}><a href={name}><img></a><h2><a href={name}>Show</a></h2><p>{words}</p></{tag}>"

    before = hashes(f"<section>Monday{card('a')}</section><section>Friday{card('b')}{card('c')}</section>")
    after = hashes(
        f"<section>Monday{card('a')}{card('d')}</section><section>{card('b', 'Cancelled')}</section>"
    )
    assert before["a"] == after["a"] is not None
    assert before["b"] != after["b"]


def test_a_lone_link_in_no_card_has_no_hash():
    assert hashes("<p>Updated at 10:42</p><a href=a>Show</a>") == {"a": None}


def test_links_can_be_narrowed_by_their_address():
    assert page(listing("/event/1", "/news/2")).links("a", match="/event/") == [Link(f"{HOME}/event/1")]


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
