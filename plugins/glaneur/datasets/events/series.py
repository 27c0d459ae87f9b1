"""Makes the sittings of a timetable, as far ahead as those of an imported calendar."""

import re
from calendar import monthrange
from datetime import date

from glaneur.capture.occurrences import AHEAD, AHEAD_IF_IT_ENDS, BEHIND, MAX_OCCURRENCES
from glaneur.datasets.events.own_rules import Subject
from glaneur.datasets.events.schedule import timing
from glaneur.datasets.events.timetable import Timetable
from glaneur.extract.page_text import PageText
from glaneur.extract.quotes import Stated

Sitting = dict[str, Stated]

TIMING = ("start_date", "start_time", "end_date", "end_time", "opening_hours")


def series(
    page: PageText, base: Sitting, table: Timetable, subject: Subject, first: date | None, last: date | None
) -> list[Sitting]:
    """Return a sitting like `base` for each day and time. With no first day, they start at the fetch."""
    today = page.context.fetched_at.date()
    month = today.replace(day=1)
    if not last:
        first, last = _named_period(table, subject, first, today)
    start = first or today
    horizon = max(first or month, month) + (AHEAD_IF_IT_ENDS if last else AHEAD)
    days = table.days(start, min(last or horizon, horizon))
    if not last or len(days) > MAX_OCCURRENCES:
        days = [(day, times) for day, times in days if day >= month - BEHIND] or days
    shared, quote = without(base, TIMING), table.quote
    is_timed = any(slot.times for slot in table.slots)
    usual = {name: base[name] for name in ("start_time", "end_time") if name in base and not is_timed}
    return [
        shared | {"start_date": Stated(day.isoformat(), quote)} | hours
        for day, times in days[:MAX_OCCURRENCES]
        for hours in [timing(page.text, one) for one in {one.at: one for one in times}.values()] or [usual]
    ][:MAX_OCCURRENCES]


def _named_period(
    table: Timetable, subject: Subject, first: date | None, today: date
) -> tuple[date | None, date | None]:
    """Return the limits that a rule's months and years set. "D'avril à octobre" alone is of every year."""
    years = [year for one in table.months for year in one.years]
    years = years or [
        int(year) for year in re.findall(r"\b20\d\d\b", subject.title) if int(year) >= today.year - 3
    ]
    if not table.months:
        return (
            (first or max(today, date(min(years), 1, 1)), date(max(years), 12, 31))
            if years
            else (first, None)
        )
    if not years and len(table.months[0].numbers) > 1:
        return first, None
    opening, closing = table.months[0].numbers[0], table.months[-1].numbers[-1]
    since = first or table.page.posted_on or today
    year = max(years) if years else since.year + (closing < since.month)
    return first or date(year - (opening > closing), opening, 1), date(
        year, closing, monthrange(year, closing)[1]
    )


def without(sitting: Sitting, names: tuple[str, ...]) -> Sitting:
    return {name: one for name, one in sitting.items() if name not in names}
