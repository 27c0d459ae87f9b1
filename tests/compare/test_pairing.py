"""Which row is which event."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glaneur.datasets.events.likeness import COMPARISON
from glaneur.datasets.events.schema import Event
from glaneur.operations.compare.adopt import ids_to_adopt
from glaneur.operations.compare.pairing import pair
from glaneur.operations.compare.rows import Row

PAGE = "https://halle.example/show"
USUAL = {"title": "Orage d'été", "start_date": "2099-03-05", "start_time": "20:30", "venue": "La Halle"}


def fields(one):
    return Event(**USUAL | one).model_dump(mode="json")


def both(rows, items):
    return (
        [Row(at, one.get("id"), one.get("url"), fields(one)) for at, one in enumerate(rows)],
        [
            fields(one)
            | {"id": f"item{at}", "external_id": one.get("id"), "sources": [{"url": one.get("url")}]}
            for at, one in enumerate(items)
        ],
    )


def pairs(rows, items):
    return [tuple(one) for one in pair(*both(rows, items), COMPARISON).pairs]


@pytest.mark.parametrize(
    ("row", "item", "sure"),
    [
        ({"title": "ORAGE D’ETE"}, {}, True),
        ({"title": "La Halle présente : Orage d'été"}, {}, True),
        ({"start_time": None, "venue": None}, {}, True),
        ({"start_time": "15:00"}, {}, True),
        ({"start_date": "2099-03-01", "end_date": "2099-03-09"}, {}, True),
        ({"title": "Brive", "url": "http://www.halle.example/show/"}, {"url": PAGE}, True),
        ({"start_date": "2098-03-05", "url": PAGE}, {"url": PAGE}, True),
        ({"title": "Renamed", "id": "7"}, {"id": "7"}, True),
        ({"start_date": "2099-04-05"}, {}, False),
        ({"start_time": "15:00", "venue": "Le Cube"}, {}, False),
        ({"title": "Orage", "start_time": None}, {}, False),
        ({"title": "Orage", "start_time": None, "venue": None}, {}, None),
        ({"title": "Le Loup myope"}, {}, None),
        ({"title": "Orage d'été, partie 1"}, {"title": "Orage d'été, partie 2"}, None),
        ({"venue": "Le Cube", "city": "Tulle"}, {"city": "Brive"}, None),
    ],
)
def test_one_row_against_one_event(row, item, sure):
    assert pairs([row], [item]) == ([] if sure is None else [(0, 0, sure)])


def test_early_and_late_shows_keep_their_own_rows():
    early, late = {"start_time": "20:00", "url": PAGE}, {"start_time": "21:00", "url": PAGE}
    assert pairs([late, early], [early, late]) == [(0, 1, True), (1, 0, True)]


def test_another_date_of_a_series_is_no_match():
    march, april, may = ({"start_date": f"2099-0{month}-05", "url": PAGE} for month in (3, 4, 5))
    assert pairs([march, april], [april, may]) == [(1, 0, True)]


def test_the_address_of_a_listing_proves_nothing():
    items = [{"title": title, "url": PAGE} for title in ("Le Loup myope", "Dernier train")]
    assert pairs([{"url": PAGE}], items) == []


EVENTS = st.lists(
    st.fixed_dictionaries(
        {
            "title": st.sampled_from(["Yoga", "Yoga prénatal", "Orage d'été", "!!!"]),
            "start_date": st.sampled_from(["2099-03-05", "2099-03-06"]),
            "start_time": st.sampled_from([None, "10:00", "10:30", "20:00"]),
            "venue": st.sampled_from([None, "La Halle", "Le Cube"]),
        }
    ),
    max_size=8,
    unique_by=lambda event: frozenset(event.items()),
)


@given(EVENTS, EVENTS, st.lists(st.sampled_from("abc"), min_size=8, max_size=8))
def test_no_row_item_or_id_is_used_twice(theirs, ours, ids):
    rows, items = both([one | {"id": id} for one, id in zip(theirs, ids, strict=False)], ours)
    pairing = pair(rows, items, COMPARISON)
    adopted = list(ids_to_adopt(rows, items, pairing).values())
    used_rows = [one.row for one in (*pairing.pairs, *pairing.repeats)]
    for used in (used_rows, [one.item for one in pairing.pairs], adopted):
        assert len(used) == len(set(used))


@given(EVENTS)
def test_an_export_matches_itself_in_any_order(events):
    assert pairs(events[::-1], events) == [(at, len(events) - 1 - at, True) for at in range(len(events))]
