from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glaneur.datasets.events.pairing import pair_sittings

NOW = datetime(2027, 3, 3, 2, tzinfo=UTC)


def sitting(written):
    """Read "05 20:00 Orage @Tours !postponed": a day of March, or of April past 31, and what differs."""
    day, *rest = written.split()
    fields = {"title": "Orage", "start_time": "20:00", "status": "scheduled"}
    names = {"@": "city", "!": "status"}
    for word in rest:
        name = "start_time" if ":" in word else names.get(word[0], "title")
        fields[name] = word.lstrip("@!").replace("_", " ")
    return fields | {"start_date": f"{date(2027, 2, 28) + timedelta(int(day)):%Y-%m-%d}"}


def paired(before, after, former=()):
    old = [(f"part {place}", sitting(one)) for place, one in enumerate((*before, *former))]
    pairs = pair_sittings(old[: len(before)], old[len(before) :], list(map(sitting, after)), NOW)
    return [pairs.get(place) for place in range(len(after))]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("5, 12, 19", "5, 12 20:30, 19", [0, 1, 2]),
        ("5, 12, 19", "6, 12, 20", [0, 1, 2]),
        ("5, 12, 19", "5, 12, 40", [0, 1, 2]),
        ("5, 6, 7", "5, 7, 8 19:00", [0, 2, 1]),
        ("5, 12, 19", "5 20:30, 12 20:30, 19 20:30, 26 20:30", [0, 1, 2, None]),
        ("5, 6, 7", "35, 36, 37", [2, 1, 0]),
        # A series' new last date is no move, unless it answers a postponement.
        ("5, 12, 19", "12, 19, 26", [1, 2, None]),
        ("5, 12, 19", "5 20:30, 19 20:30, 26 20:30", [0, 2, None]),
        ("5 !postponed, 12, 19", "12, 19, 26", [1, 2, 0]),
        # What has taken place does not move.
        ("2", "9", [None]),
        ("2 !cancelled", "9", [None]),
        ("2 !postponed", "9", [0]),
        ("2, 9", "2 20:30, 9 20:30", [0, 1]),
        ("5 !cancelled", "40", [0]),
        ("5 !cancelled", "369", [None]),
        # Titles.
        ("5", "9 ANNULÉ_-_Orage", [0]),
        ("5", "9 Neige", [None]),
        ("5", "5 Neige", [0]),
        ("5 Atelier_1", "9 Atelier_2", [None]),
        ("5, 5 Neige", "5 Neige", [1]),
        ("5, 12 Neige", "5 Neige, 12", [1, 0]),
        ("5 Yoga, 6 Yoga_doux", "7 Yoga, 8 Yoga_doux", [0, 1]),
        ("5 @Tours, 20 @Dijon", "6 @Blois, 20 @Dijon", [None, 1]),
    ],
)
def test_which_sitting_is_which(before, after, expected):
    assert paired(before.split(", "), after.split(", ")) == expected


def test_a_sitting_that_had_left_comes_back_only_where_it_was():
    assert paired(["12"], ["5"], former=["5"]) == [1]
    assert paired(["12"], ["6", "12", "19 Neige"], former=["5", "19"]) == [None, 0, None]


sittings = st.lists(
    st.tuples(
        st.sampled_from("12345689"), st.sampled_from(["Orage", "Neige"]), st.sampled_from(["18:00", "20:00"])
    ).map(" ".join),
    max_size=8,
    unique=True,
)


@given(sittings, sittings)
def test_each_is_given_once_an_equal_one_always_and_a_past_one_to_none_to_come(before, after):
    pairs = {after[new]: before[old] for new, old in enumerate(paired(before, after)) if old is not None}
    assert len(set(pairs.values())) == len(pairs)
    assert all(pairs[one] == one for one in {*before} & {*after})
    assert not any(old[0] < "3" <= new[0] for new, old in pairs.items())


def test_a_long_series_that_moves_is_paired_whole():
    days = range(3, 1003)
    assert paired([f"{day}" for day in days], [f"{day} 20:30" for day in days]) == list(range(1000))
