"""Captures one series of a calendar as its occurrences: the rule worked out, less its exceptions."""

from calendar import monthrange
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any

import icalendar
import recurring_ical_events
from dateutil.rrule import rrulestr  # type: ignore[import-untyped]

from glaneur.capture.content import Capture, Raw
from glaneur.capture.ical import Series, parse_calendar, text_of, values_of
from glaneur.capture.json_entry import cleaned
from glaneur.errors import CaptureError, first_line
from glaneur.messages import Message

MAX_OCCURRENCES = 1000
BEHIND, AHEAD, AHEAD_IF_IT_ENDS = timedelta(days=31), timedelta(days=397), timedelta(days=5 * 366)
TIMING = frozenset({"DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID"})
TEXTS = (
    *("SUMMARY", "DESCRIPTION", "LOCATION", "URL", "STATUS", "CLASS", "CATEGORIES", "CONTACT", "GEO"),
    *("IMAGE", "X-COST", "X-TICKETS-URL"),
)


def locator(index: int, month: date) -> str:
    """Return the locator of a series.

    A rule may have no end, so an entry is a series as it is seen from one month.
    """
    return f"{index}@{month:%Y-%m}"


def capture_series(raw: Raw) -> Capture:
    index, _, month = (raw.locator or "").partition("@")
    if not month:
        raise CaptureError(
            Message(
                "calendar_as_document",
                "A calendar holds many documents: use `glaneur import`, or `icalendar` in a connector.",
            )
        )
    series = parse_calendar(raw)[int(index)]
    return Capture(url=raw.url, structured=_occurrences(series, date.fromisoformat(f"{month}-01")))


def _occurrences(series: Series, month: date) -> list[dict[str, Any]]:
    zone = text_of(series.calendar, "X-WR-TIMEZONE")
    alone = icalendar.Calendar({"X-WR-TIMEZONE": zone} if zone else {})
    try:
        _refuse_if_unsound(series)
        alone.subcomponents = list(map(_without_early_end, series.parts))
        found = [
            _occurrence(one, zone) for one in recurring_ical_events.of(alone).between(*_window(series, month))
        ]
    except CaptureError:
        raise
    except Exception as error:
        raise CaptureError(
            Message("occurrences_failed", "Its dates cannot be worked out: {cause}", cause=first_line(error))
        ) from error
    found.sort(key=lambda one: one["DTSTART"])
    if len(found) > MAX_OCCURRENCES:
        found = [one for one in found if one["DTSTART"] >= str(month - BEHIND)] or found[-MAX_OCCURRENCES:]
    return found[:MAX_OCCURRENCES]


def _refuse_if_unsound(series: Series) -> None:
    for part in series.parts:
        for name, problem in part.errors:
            if name in TIMING:
                raise CaptureError(
                    Message(
                        "unreadable_property", "Its {name} cannot be read: {cause}", name=name, cause=problem
                    )
                )
        if "DTSTART" not in part:
            raise CaptureError(Message("no_dtstart", "It has no DTSTART."))
        start = values_of(part, "DTSTART")[0]
        if (zone := start.params.get("TZID")) and isinstance(start.dt, datetime) and not start.dt.tzinfo:
            raise CaptureError(
                Message(
                    "undefined_zone",
                    "Its time zone {zone!r} is neither known nor defined in the calendar.",
                    zone=zone,
                )
            )
        for rule in values_of(part, "RRULE"):
            hurried = {"SECONDLY", "MINUTELY"} & set(rule.get("FREQ", ()))
            if hurried or len(rule.get("BYMINUTE", ())) * len(rule.get("BYSECOND", [0])) > 4:
                raise CaptureError(
                    Message(
                        "rule_too_frequent",
                        "Its RRULE repeats more often than the limit of four times an hour.",
                    )
                )
            if min(rule.get("INTERVAL", [1])) < 1:
                raise CaptureError(Message("rule_interval", "Its RRULE has an INTERVAL below 1."))
            if not _ever_matches(rule, start.dt):
                raise CaptureError(
                    Message("rule_without_day", "Its RRULE matches no day, such as 30 February.")
                )


def _ever_matches(rule: icalendar.vRecur, start: date) -> bool:
    """Return whether a rule gives any occurrence.

    The search for an occurrence gives up only in 9999, so it is tried from a like year just before.
    """
    year = next(one for one in range(9970, 0, -1) if monthrange(one, 2) == monthrange(start.year, 2))
    endless = icalendar.vRecur({name: part for name, part in rule.items() if name not in ("UNTIL", "COUNT")})
    first = datetime(year, *start.timetuple()[1:6])  # noqa: DTZ001
    return any(rrulestr(endless.to_ical().decode(), dtstart=first))  # type: ignore[no-untyped-call]


def _without_early_end(part: icalendar.Component) -> icalendar.Component:
    """Drop an end that is before the start. Left there, the two would be swapped."""
    with suppress(IndexError, TypeError):
        if values_of(part, "DTEND")[0].dt < values_of(part, "DTSTART")[0].dt:
            part = part.copy()
            del part["DTEND"]
    return part


def _window(series: Series, month: date) -> tuple[date, date]:
    starts = [date(*values_of(part, "DTSTART")[0].dt.timetuple()[:3]) for part in series.parts]
    rules = [rule for part in series.parts for rule in values_of(part, "RRULE")]
    if all("COUNT" in rule or "UNTIL" in rule for rule in rules):
        return min(starts) - BEHIND, max(*starts, month) + AHEAD_IF_IT_ENDS
    return month - BEHIND, max(starts[0], month) + AHEAD


def _occurrence(event: icalendar.Component, usual_zone: str) -> dict[str, Any]:
    start, end = (values_of(event, name)[0].dt for name in ("DTSTART", "DTEND"))
    pictures = (
        one for one in values_of(event, "ATTACH") if one.params.get("FMTTYPE", "").startswith("image/")
    )
    found = {
        "DTSTART": start.isoformat(),
        "DTEND": end.isoformat(),
        "TZID": getattr(getattr(start, "tzinfo", None), "key", usual_zone),
        "ATTACH": next((str(one) for one in pictures if isinstance(one, str)), ""),
        **{name: text_of(event, name) for name in TEXTS},
    }
    return {name: cleaned(value) for name, value in found.items() if value}
