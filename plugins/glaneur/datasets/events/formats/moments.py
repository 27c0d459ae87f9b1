"""Turns a start and an end, as programs write them, into the days and times of a sitting."""

from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from glaneur.datasets.events.schedule import Sitting
from glaneur.extract.quotes import Stated

MIDNIGHT, END_OF_DAY = time(0), time(23, 59)
LONGEST_NIGHT = timedelta(hours=8)
YEARS = range(1900, 2200)


@lru_cache(maxsize=1000)
def known_zone(name: str | None) -> str | None:
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo(name).key if name else None
    return None


def parse_stamp(text: str) -> date | None:
    """Return the day or the moment of an ISO 8601 text."""
    for kind in (date, datetime):
        with suppress(ValueError):
            moment = kind.fromisoformat(text.upper())
            return moment if moment.year in YEARS else None
    return None


def sitting(
    start: date, end: date | None, zone: str | None, quote: str, *, excluded: bool = False
) -> Sitting:
    """Return the date and time fields of a sitting.

    A moment with an offset is told in `zone`. `excluded` says that a bare end day is the day after.
    """
    exact = _exact_zone(start, end, zone)
    first, last = _local(start, exact or zone), _local(end or start, exact or zone)
    timed_end = isinstance(end, datetime)
    # Programs fill in midnight where no time was given.
    timed = isinstance(start, datetime) and (
        first.time() != MIDNIGHT or timedelta(0) < last - first <= LONGEST_NIGHT
    )
    values: dict[str, str | None] = {"start_date": first.date().isoformat()}
    if exact:
        values["timezone"] = exact
    if not zone and isinstance(start, datetime) and start.tzinfo == UTC:
        values["timezone"] = "UTC"
    if timed:
        values["start_time"] = f"{first:%H:%M}"
        if timed_end and last > first and last.time() != END_OF_DAY:
            values["end_time"] = f"{last:%H:%M}"
    overnight = timed and timed_end and last - first < timedelta(days=1) and last.hour < 9
    day_after = last.time() == MIDNIGHT if timed_end else excluded and not timed
    last_day = last.date() - timedelta(days=overnight or day_after)
    if last_day > first.date():
        values["end_date"] = last_day.isoformat()
    return {name: Stated(value, quote, "structured") for name, value in values.items()}


def _exact_zone(start: date, end: date | None, zone: str | None) -> str | None:
    """Return a zone of one offset for a sitting that starts or ends in the hour that autumn repeats.

    In the place's own zone, the second 02:30 of that night would be taken for the first.
    """
    if not (zone and isinstance(start, datetime) and start.tzinfo):
        return None
    told = [
        one.astimezone(ZoneInfo(zone)) for one in (start, end) if isinstance(one, datetime) and one.tzinfo
    ]
    if not any(one.fold for one in told):
        return None
    hours = (told[0].utcoffset() or timedelta(0)) / timedelta(hours=1)
    # These names count westwards, and only in whole hours.
    return known_zone(f"Etc/GMT{-hours:+g}") or "UTC"


def _local(moment: date, zone: str | None) -> datetime:
    if not isinstance(moment, datetime):
        return datetime.combine(moment, MIDNIGHT)
    told = moment.astimezone(ZoneInfo(zone)) if zone and moment.tzinfo else moment
    return told.replace(tzinfo=None, second=0, microsecond=0)
