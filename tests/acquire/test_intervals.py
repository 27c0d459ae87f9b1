from datetime import UTC, date, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glaneur.acquire.intervals import WINDOW_DAYS, Interval, as_windows, midnight
from glaneur.acquire.periods import Period, scheduled
from glaneur.acquire.site import Site

# Santiago's clocks skip midnight, and Havana's repeat it.
ZONES = ("UTC", "Europe/Paris", "America/Santiago", "America/Havana", "Pacific/Kiritimati")
HOURS = st.integers(0, 24 * 400).map(lambda hours: datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=hours))
INTERVALS = st.tuples(HOURS, HOURS).filter(lambda two: two[0] != two[1]).map(lambda t: Interval(*sorted(t)))


def days_of(interval, zone):
    return list(Site(interval.told_in(zone), None).days())


@given(st.lists(INTERVALS, min_size=1, max_size=4), st.sampled_from(ZONES).map(ZoneInfo))
def test_windows_touch_each_wanted_day_once_and_no_other_the_newest_first(intervals, zone):
    windows = as_windows(intervals, zone)

    wanted = {day for interval in intervals for day in days_of(interval, zone)}
    assert [day for window in windows for day in days_of(window, zone)] == sorted(wanted, reverse=True)
    assert all(older.end <= newer.start for newer, older in pairwise(windows))
    assert windows[0].end == max(interval.end for interval in intervals)
    for window in windows:
        assert len(days_of(window, zone)) <= WINDOW_DAYS
        assert window.start == midnight(window.told_in(zone).first_day, zone)


@pytest.mark.parametrize(("day", "hours"), [(date(2026, 3, 29), 23), (date(2026, 10, 25), 25)])
def test_a_day_on_which_the_clocks_change_is_whole(day, hours):
    year = Interval(datetime(2026, 1, 1, tzinfo=UTC), datetime(2027, 1, 1, tzinfo=UTC))
    part = year.told_in(ZoneInfo("Europe/Paris")).on(day)

    assert (part.first_day, part.last_day) == (day, day)
    assert part.end.timestamp() - part.start.timestamp() == hours * 3600


def june(day, hour=3):
    return datetime(2026, 6, day, hour, tzinfo=UTC)


NIGHT = Interval(june(1), june(2))


@pytest.mark.parametrize(
    ("by_date", "run_type", "started", "expected"),
    [
        (True, "scheduled", june(2, 14), Period("collect", NIGHT)),
        (True, "manual", june(2, 14), Period("collect", Interval(june(1), june(2, 14)))),
        (True, "backfill", june(2, 14), Period("backfill", NIGHT)),
        (True, "scheduled", june(20), Period("backfill", NIGHT)),
        (True, "manual", june(20), Period("backfill", NIGHT)),
        (False, "scheduled", june(2, 14), Period("collect", NIGHT)),
        (False, "backfill", june(20), None),
        (False, "scheduled", june(20), Period("collect", Interval(june(19), june(20)))),
    ],
)
def test_what_a_run_of_the_scheduler_stands_for(by_date, run_type, started, expected):
    assert scheduled(by_date, run_type, NIGHT, started, next_due=june(3)) == expected
