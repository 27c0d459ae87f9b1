"""Tells a stamp from the rest of an address, and finds the document behind a link."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glaneur.acquire.moved_links import keys_of
from glaneur.acquire.stamps import are_telling, changed_stamps, pattern, same_but_stamps
from glaneur.store.documents.addresses import Moved

SITE = "https://hall.example"
NOW = datetime.fromtimestamp(1_800_000_000, UTC)


@pytest.mark.parametrize(
    ("old", "new", "places"),
    [
        ("/a?id=3&t=1", "/a?t=2&id=3", ["?t"]),
        ("/a", "/a?cache=x", ["?cache"]),
        ("/a?1799999999", "/a?1800000000", ["?"]),
        ("/s/9f3a1c/hamlet", "/s/77b0e2/hamlet", ["/2"]),
        ("/12-hamlet-1799999999.html", "/12-hamlet-1800000000.html", ["/1.2"]),
        ("/hamlet;s=k3j4h5", "/hamlet;s=p0o9i8", ["/1.2"]),
        ("/a?utm_campaign=1", "/a?utm_campaign=2", []),
        ("/saison/hamlet", "/agenda/hamlet", None),
        ("/v1/hamlet", "/v2/hamlet", None),
        ("/hamlet-2026", "/macbeth-2027", None),
        ("/a?lang=fr", "/a", None),
    ],
)
def test_only_what_may_be_a_stamp_is_told_from_the_address(old, new, places):
    changes = changed_stamps(SITE + old, SITE + new)
    assert (None if changes is None else sorted(changes)) == places


@pytest.mark.parametrize(
    ("old", "new", "telling"),
    [
        ("1799913600", "1800000000123", True),
        ("20270114", "20270115", True),
        ("9f3a1c77b0e2", "04d1be5a93c6", True),
        ("1810000000", "1810604800", False),
        ("40000012", "40000013", False),
        ("EVT-000123", "EVT-000124", False),
        ("yoga-mardi", "tango-jeudi", False),
    ],
)
def test_an_id_or_a_later_date_is_not_taken_for_a_stamp_at_once(old, new, telling):
    assert are_telling({"?x": (old, new)}, NOW) == telling


PATHS = st.text("ab1-/?&=.#%", max_size=12).map(lambda text: f"{SITE}/{text}")


@given(PATHS, PATHS)
def test_two_addresses_have_one_pattern_in_the_places_where_they_differ(old, new):
    if (changes := changed_stamps(old, new)) is not None:
        assert pattern(old, changes) == pattern(new, changes)
        assert same_but_stamps({"links": {old: "Book"}}, {"links": {new: "Book"}}, changes)


LINKS = st.sampled_from([f"{SITE}/{name}?t={stamp}" for name in "ab" for stamp in range(4)])


@given(st.lists(LINKS, unique=True), st.lists(LINKS, unique=True), st.data())
def test_no_two_links_get_one_key_and_each_listed_address_keeps_its_document(links, known, data):
    moved = [
        Moved(key, address, [key], data.draw(st.sampled_from([(), ("?t",)])))
        for key, address in zip(known[0::3], known[1::3], strict=False)
    ]
    unmoved = {*known[2::3]} & {*links}
    keys = keys_of(links, moved, unmoved)
    assert len(set(keys.values())) == len(links)
    assert all(keys[one.address] == one.key for one in moved if one.address in keys)
    assert all(keys[link] == link for link in unmoved)
