"""`export --date` and the days on which a range is open."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glaneur.datasets.events.exports import FILTERS
from glaneur.datasets.events.open_days import is_open, weekly

JULY = {"start_date": "2027-07-01", "end_date": "2027-07-31", "timezone": "Europe/Paris"}
WEEK = [date(2027, 7, day) for day in range(12, 19)]


@pytest.mark.parametrize(
    ("hours", "expected"),
    [
        ("We-Su 14:30-18:30", "..WTFSS"),
        ("Mo,We-Su", "M.WTFSS"),
        ("Tu-Su 10:00-18:00; PH off", ".T.TFSS"),
        ("Mo-Su; 2027 Jul 13-2027 Jul 15 off", "M...FSS"),
        ("Sa 20:00-02:00", ".....S."),
        ("Sa 20:00+", ".....S."),
        ("Sa[3] 10:00-12:00", ".....S."),
        ("Tu-Su; SH off", ".TWTFSS"),
        ("10:00-18:00", "MTWTFSS"),
        ("10:00-12:00, 14:00-18:00", "MTWTFSS"),
        ("00:00-05:00", "MTWTFSS"),
        ("l'après-midi, sur rendez-vous", "MTWTFSS"),
        (None, "MTWTFSS"),
    ],
)
def test_a_range_is_on_only_on_its_open_days(hours, expected):
    event = JULY | {"opening_hours": hours}
    shown = (
        letter if FILTERS["date"](event, day) else "." for letter, day in zip("MTWTFSS", WEEK, strict=True)
    )
    assert "".join(shown) == expected
    assert not FILTERS["date"](event, date(2027, 8, 7))


def test_an_event_of_one_day_is_on_whatever_its_hours():
    assert FILTERS["date"]({"start_date": "2027-07-12", "end_date": None, "opening_hours": "Tu-Su"}, WEEK[0])


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.dictionaries(st.integers(0, 6), st.sampled_from(["", "10:00-18:00", "21:00-01:00"]), min_size=1))
def test_written_hours_are_read_back(hours):
    written = "; ".join(weekly(hours))
    assert {day.weekday() for day in WEEK if is_open(written, day)} == set(hours)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.text('MoSuPH 0129:-,;[]/+offé"', max_size=20), st.dates(), st.sampled_from([None, "UTC", "Asia/Kabul"])
)
def test_any_hours_give_an_answer(hours, day, zone):
    assert is_open(hours, day, zone) in (True, False)
