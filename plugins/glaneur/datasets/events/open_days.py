"""Writes and reads `opening_hours`, in OpenStreetMap's syntax."""

from collections.abc import Collection, Mapping
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from itertools import groupby
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from opening_hours import OpeningHours

WEEKDAYS = ("Mo", "Tu", "We", "Th", "Fr", "Sa", "Su")
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
LONGEST_HOURS = 1000
NIGHT_ENDS = time(6)


def weekly(hours: Mapping[int, str]) -> list[str]:
    """Return a rule for each set of days that have the same hours. Monday is 0, and "" is hours unknown."""
    alike: dict[str, list[int]] = {}
    for day in sorted(hours):
        alike.setdefault(hours[day], []).append(day)
    return [f"{_runs(days, WEEKDAYS)} {spans}".strip() for spans, days in alike.items()]


def months_off(months: Collection[int]) -> str:
    return f"{_runs([month - 1 for month in months], MONTHS)} off"


def days_off(first: date, last: date) -> str:
    ends = (f"{day.year} {MONTHS[day.month - 1]} {day.day:02}" for day in dict.fromkeys((first, last)))
    return f"{'-'.join(ends)} off"


def _runs(numbers: Collection[int], names: tuple[str, ...]) -> str:
    pieces = []
    for _, pairs in groupby(enumerate(sorted(numbers)), key=lambda pair: pair[1] - pair[0]):
        run = [names[number] for _, number in pairs]
        pieces += [f"{run[0]}-{run[-1]}"] if len(run) > 2 else run
    return ",".join(pieces)


def is_open(hours: str | None, day: date, timezone: str | None = None) -> bool:
    """Return whether something opens on a day. Hours that do not parse mean every day."""
    parsed = _parsed(hours, country_of(timezone)) if hours and len(hours) <= LONGEST_HOURS else None
    if parsed is None or not 1900 < day.year < 9999:
        return True
    from opening_hours import State

    midnight = datetime.combine(day, time())
    # What ends in the small hours belongs to the evening before.
    night = datetime.combine(day, NIGHT_ENDS)
    return any(
        state != State.CLOSED and (start >= midnight or end is None or end > night)
        for start, end, state, _ in parsed.intervals(
            midnight - timedelta(minutes=1), midnight + timedelta(days=1)
        )
    )


def is_valid(hours: str) -> bool:
    return len(hours) <= LONGEST_HOURS and _parsed(hours, None) is not None


def is_holiday(day: date, timezone: str | None) -> bool:
    return not is_open("24/7; PH off", day, timezone)


@lru_cache(maxsize=100)
def country_of(timezone: str | None) -> str | None:
    """Return the country of a time zone, if its public holidays are known."""
    from babel.core import get_global
    from opening_hours import OpeningHours, UnknownCountryError  # type: ignore[attr-defined]

    country = str(get_global("zone_territories").get(timezone or "", ""))
    try:
        OpeningHours("24/7", country=country)
    except UnknownCountryError:
        return None
    return country


@lru_cache(maxsize=4096)
def _parsed(hours: str, country: str | None) -> "OpeningHours | None":
    from opening_hours import OpeningHours, ParserError  # type: ignore[attr-defined]

    try:
        # Without a limit, the search for the next change may run to the year 9999.
        return OpeningHours(hours, country=country, max_interval_days=7)
    except (ParserError, UnicodeError):
        return None
