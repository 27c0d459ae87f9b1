from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glaneur import Entry
from glaneur.acquire.recognition import digest, likenesses, recognisable, recognise

HAMLET = ("Hamlet, prince", "2027-03-05", "20:30", "Grande salle")


def entries(*rows):
    return [Entry("", digest(row), "row", 1, "", recognisable(row, likenesses(*row)), True) for row in rows]


def kept(before, after):
    """Return, for each row of `after`, the row of `before` whose key it has."""
    known = {entry.key: entry.content_hash for entry in entries(*before)}
    rows = {digest(row): row for row in before}
    return [rows.get(entry.key) for entry in recognise(entries(*after), known, list(known))]


@pytest.mark.parametrize(
    ("at", "value"),
    [(0, "Hamlet, le prince"), (0, "Amlet, prince"), (1, "2027-03-06"), (2, "21:00"), (3, "Studio")],
)
def test_one_corrected_value_keeps_the_key(at, value):
    assert kept([HAMLET], [(*HAMLET[:at], value, *HAMLET[at + 1 :])]) == [HAMLET]


def test_another_show_in_the_same_slot_is_new():
    assert kept([HAMLET], [("Macbeth", *HAMLET[1:])]) == [None]


def test_the_next_date_of_a_weekly_class_does_not_replace_the_last():
    weeks = [("Yoga", f"2027-03-{day:02}", "10:00", "Gym") for day in (1, 8, 15)]
    assert kept(weeks[:2], weeks[1:]) == [weeks[1], None]


@pytest.mark.parametrize("moved", range(3))
def test_one_date_of_several_keeps_its_key_when_it_moves(moved):
    weeks = [("Yoga", f"2027-03-{day:02}", "10:00", "Gym") for day in (1, 8, 15)]
    later = ("Yoga", f"2027-03-{2 + 7 * moved:02}", "10:00", "Gym")
    assert kept(weeks, [later if one == weeks[moved] else one for one in weeks]) == weeks


ROWS = st.lists(
    st.tuples(*map(st.sampled_from, (["a", "b"], ["2027-03-05", "2027-03-06"], "12", "xy"))), unique=True
)


@given(ROWS, ROWS)
def test_rows_never_share_a_key_and_unchanged_ones_keep_theirs(before, after):
    found = kept(before, after)
    assert all(old == row for old, row in zip(found, after, strict=True) if row in before)
    assert len(set(filter(None, found))) == len(list(filter(None, found)))


def test_keys_that_are_positions_follow_their_entries_night_after_night():
    shows = [(title, f"2027-03-1{day}", "20:00", "Hall") for day, title in enumerate(["Bal", "Loto", "Gala"])]
    known, keys = {}, {}
    for night in (shows[:2], shows[1:], shows[1:], [HAMLET, *shows[1:]], shows):
        found = recognise([replace(one, key=str(at)) for at, one in enumerate(entries(*night))], known)
        known |= {one.key: one.content_hash for one in found}
        assert all(keys.setdefault(row, one.key) == one.key for row, one in zip(night, found, strict=True))
    assert len(set(keys.values())) == 4
