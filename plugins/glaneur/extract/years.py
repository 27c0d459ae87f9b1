"""The year that a page means where it gives none."""

from datetime import date, timedelta

from glaneur.extract.dates import WrittenDate

# Pages announce more than they recall, so a day ahead counts as nearer than a day behind.
PAST_WEIGHT = 1.3
YEARS_BACK = 6
LONGEST_NOTICE = timedelta(days=640)
LATE_POSTING = timedelta(days=31)


def infer_day(written: WrittenDate, seen_on: date, posted_on: date | None = None) -> date | None:
    """Return the first fitting day since the page was posted, else the nearest to when it was seen."""
    if written.year:
        return written.in_year(written.year)
    if posted_on:
        following = _fitting(written, range(posted_on.year - 1, posted_on.year + 2))
        for day in following:
            if -LATE_POSTING <= day - posted_on <= timedelta(days=366) - LATE_POSTING:
                return day
    days = _fitting(written, range(seen_on.year - YEARS_BACK, seen_on.year + 3))
    return min(
        (day for day in days if day - seen_on <= LONGEST_NOTICE),
        key=lambda day: max((day - seen_on).days, (seen_on - day).days * PAST_WEIGHT),
        default=None,
    )


def last_day(written: WrittenDate, first: date) -> date | None:
    """Return the end of a range that starts on `first`."""
    if not written.until:
        return None
    years = [written.until.year] if written.until.year else [first.year, first.year + 1]
    return next((day for year in years if (day := written.until.in_year(year)) and day > first), None)


def _fitting(written: WrittenDate, years: range) -> list[date]:
    days = filter(None, map(written.in_year, years))
    return [day for day in days if written.weekday in (None, day.weekday())]
