"""Infers the year that a page means where it gives none."""

from collections.abc import Collection, Iterable
from datetime import date, timedelta

from glaneur.extract.dates import WrittenDate

# Pages announce more than they recall, so a day ahead counts as nearer than a day behind.
PAST_WEIGHT = 1.3
YEARS_BACK = 6
LONGEST_NOTICE = timedelta(days=640)
LATE_POSTING = timedelta(days=31)
NEAR = timedelta(days=366)
FRINGE = timedelta(days=45)


def infer_day(
    written: WrittenDate, seen_on: date, posted_on: date | None = None, named: Collection[int] = ()
) -> date | None:
    """Return the first fitting day since the page was posted, else the nearest to when it was seen.

    Where the weekday rules out the years around, one of those that the page has `named` comes first.
    """
    if written.year:
        return written.in_year(written.year)
    if posted_on:
        following = _fitting(written, range(posted_on.year - 1, posted_on.year + 2))
        for day in following:
            if -LATE_POSTING <= day - posted_on <= timedelta(days=366) - LATE_POSTING:
                return day
    days = _fitting(written, range(seen_on.year - YEARS_BACK, seen_on.year + 3))
    if not any(abs(day - seen_on) <= NEAR for day in days):
        days = _fitting(written, (year for year in named if year <= seen_on.year + 1)) or days
    return min(
        (day for day in days if day - seen_on <= LONGEST_NOTICE),
        key=lambda day: max((day - seen_on).days, (seen_on - day).days * PAST_WEIGHT),
        default=None,
    )


def day_of_edition(written: WrittenDate, editions: Iterable[WrittenDate]) -> date | None:
    """Return the fitting day within a range that gives its year, or in the weeks around it."""
    for edition in editions:
        if edition.year and (first := edition.in_year(edition.year)):
            last = last_day(edition, first) or first
            for day in _fitting(written, sorted({first.year, last.year})):
                if first - FRINGE <= day <= last + FRINGE:
                    return day
    return None


def day_of_season(written: WrittenDate, first_year: int | None) -> date | None:
    """Return the day that a date means in a season, or None if that is unclear.

    A season runs from September to June. A summer's day may open it or close it.
    """
    if not first_year or written.month in (7, 8):
        return None
    return next(iter(_fitting(written, [first_year + (written.month < 7)])), None)


def last_day(written: WrittenDate, first: date) -> date | None:
    """Return the end of a range that starts on `first`."""
    if not written.until:
        return None
    years = [written.until.year] if written.until.year else [first.year, first.year + 1]
    return next((day for year in years if (day := written.until.in_year(year)) and day > first), None)


def _fitting(written: WrittenDate, years: Iterable[int]) -> list[date]:
    days = filter(None, map(written.in_year, years))
    return [day for day in days if written.weekday in (None, day.weekday())]
