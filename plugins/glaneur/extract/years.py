"""The rules by which a date with no year is given one. `page_days` says which rule comes first."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date, timedelta

from glaneur.extract.written_date import LEAP_YEAR, WrittenDate

YEARS_BACK = 6
YEAR = timedelta(days=366)
USUAL_NOTICE = timedelta(days=183)
LONGEST_NOTICE = timedelta(days=640)
LATELY = timedelta(days=45)
# Pages announce more than they recall: a day further behind than this is taken for next year's.
LONGEST_RECALL = timedelta(days=70)
LATE_POSTING = timedelta(days=31)
LONGEST_STEP = timedelta(days=100)
"""Between two dates of one programme. It spans the summer's break."""


def fitting(written: WrittenDate, years: Iterable[int]) -> list[date]:
    """Return the date in each of these years that has it, on its weekday if it gives one."""
    days = filter(None, map(written.in_year, years))
    return [day for day in days if written.weekday in (None, day.weekday())]


def day_within(written: WrittenDate, first: date, last: date) -> date | None:
    """Return the first fitting day between two days."""
    days = fitting(written, range(first.year, last.year + 1))
    return next((day for day in days if first <= day <= last), None)


def is_near(day: date, seen_on: date) -> bool:
    """Return whether a day is so near that no other year is likely."""
    return -LATELY <= day - seen_on <= USUAL_NOTICE


def likeliest_day(written: WrittenDate, seen_on: date, named: Collection[int] = ()) -> date | None:
    """Return the day meant where only the clock and the weekday tell.

    Where the weekday rules out the years around, one of those that the page has `named` comes first.
    """
    if day := day_within(written, seen_on - LONGEST_RECALL, seen_on - LONGEST_RECALL + YEAR):
        return day
    days = fitting(written, range(seen_on.year - YEARS_BACK, seen_on.year + 3))
    if not any(abs(day - seen_on) <= YEAR for day in days):
        days = fitting(written, (year for year in named if year <= seen_on.year + 1)) or days
    days = [day for day in days if day - seen_on <= LONGEST_NOTICE]
    return min(days, key=lambda day: abs(day - seen_on), default=None)


def day_after_posting(written: WrittenDate, posted_on: date) -> date | None:
    """Return the first fitting day since a page was posted, or the start of a range that was running then."""
    if not 1900 < posted_on.year < 2200:
        return None
    earliest = posted_on - LATE_POSTING
    return running_start(written, posted_on) or day_within(written, earliest, earliest + YEAR)


def running_start(written: WrittenDate, on: date) -> date | None:
    """Return the start with which a range holds a day."""
    starts = fitting(written, (on.year, on.year - 1)) if written.until else []
    return next((first for first in starts if first <= on <= (last_day(written, first) or first)), None)


def day_of_edition(written: WrittenDate, editions: Iterable[WrittenDate]) -> date | None:
    """Return the fitting day within a range that gives its year, or in the weeks around it."""
    for edition in editions:
        if edition.year and (first := edition.in_year(edition.year)):
            last = last_day(edition, first) or first
            if day := day_within(written, first - LATELY, last + LATELY):
                return day
    return None


def day_in_listing(written: WrittenDate, before: Sequence[date], after: Sequence[date]) -> date | None:
    """Return the day that keeps a listing in order, rising or falling, close to a neighbour's."""
    if len({*before, *after}) < 2:
        return None
    for neighbour in (*before[-1:], *after[:1]):
        if day := day_within(written, neighbour - LONGEST_STEP, neighbour + LONGEST_STEP):
            listed = [*before, day, *after]
            if sorted(listed) in (listed, listed[::-1]):
                return day
    return None


def programmes(dates: Iterable[WrittenDate]) -> Iterator[list[tuple[WrittenDate, int]]]:
    """Yield the runs of dates that follow each other in the calendar, each with the new years passed."""
    run: list[tuple[WrittenDate, int]] = []
    previous = 0
    for written in dates:
        place = date(LEAP_YEAR, written.month, written.day).toordinal()
        if run and (place - previous) % YEAR.days > LONGEST_STEP.days:
            yield run
            run = []
        run.append((written, run[-1][1] + (place < previous) if run else 0))
        previous = place
    if run:
        yield run


def last_day(written: WrittenDate, first: date) -> date | None:
    """Return the end of a range that starts on `first`."""
    if not written.until or (written.until.day, written.until.month, written.until.year) == (
        first.day,
        first.month,
        None,
    ):
        return None
    years = [written.until.year] if written.until.year else [first.year, first.year + 1]
    return next((day for year in years if (day := written.until.in_year(year)) and day > first), None)
