"""Stretches of time, and the local days that they touch."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import NamedTuple

WINDOW_DAYS = 31
DAY = timedelta(days=1)


class Interval(NamedTuple):
    """The time that a run stands for: from `start`, up to but not including `end`."""

    start: datetime
    end: datetime

    @property
    def first_day(self) -> date:
        return self.start.date()

    @property
    def last_day(self) -> date:
        """The last day that it touches, which is the one before if it ends at midnight."""
        return (self.end.astimezone(UTC) - timedelta.resolution).astimezone(self.end.tzinfo).date()

    def on(self, day: date) -> "Interval":
        """Return its part that falls on a day."""
        zone = self.start.tzinfo or UTC
        start, end = midnight(day, zone), midnight(day + DAY, zone)
        return Interval(max(start, self.start), min(end, self.end)).told_in(zone)

    def told_in(self, zone: tzinfo) -> "Interval":
        return Interval(self.start.astimezone(zone), self.end.astimezone(zone))


def day_before(moment: datetime) -> Interval:
    return Interval(moment - DAY, moment)


def midnight(day: date, zone: tzinfo) -> datetime:
    """Return it in UTC: two times of one zone compare by their clocks, which repeat an hour each autumn."""
    return datetime.combine(day, time(), zone).astimezone(UTC)


def as_windows(intervals: Iterable[Interval], zone: tzinfo) -> list[Interval]:
    """Cover the intervals with windows that start at a midnight and last a month at most, newest first."""
    joined: list[Interval] = []
    for start, end in sorted(
        (midnight(one.told_in(zone).first_day, zone), one.end.astimezone(UTC)) for one in intervals
    ):
        if joined and start <= joined[-1].end:
            joined[-1] = Interval(joined[-1].start, max(end, joined[-1].end))
        else:
            joined.append(Interval(start, end))
    windows = []
    for start, end in reversed(joined):
        while start < end:
            last_day = Interval(start, end).told_in(zone).last_day
            windows.append(Interval(max(start, midnight(last_day - (WINDOW_DAYS - 1) * DAY, zone)), end))
            end = windows[-1].start
    return windows
