"""Captures iCalendar. An entry is a series: one UID, with its rule, its exceptions and its changes."""

import hashlib
import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache
from typing import Any
from zoneinfo import available_timezones

import icalendar
import recurring_ical_events
from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from glaneur.capture.content import Capture, Raw
from glaneur.capture.decoding import decode
from glaneur.capture.json_entry import cleaned
from glaneur.capture.last_blob import once_per_blob
from glaneur.errors import CaptureError, first_line

MAX_OCCURRENCES = 1000
MAX_ZONES = 100
ZONE = re.compile(r"^BEGIN:VTIMEZONE\n(?:(?!BEGIN:VTIMEZONE).*\n)*?END:VTIMEZONE\n", re.M)
BEHIND, AHEAD, AHEAD_IF_IT_ENDS = timedelta(days=31), timedelta(days=397), timedelta(days=5 * 366)
VOLATILE = frozenset({"UID", "DTSTAMP", "CREATED", "LAST-MODIFIED", "SEQUENCE"})
TIMING = frozenset({"DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID"})
TEXTS = (
    *("SUMMARY", "DESCRIPTION", "LOCATION", "URL", "STATUS", "CLASS", "CATEGORIES", "CONTACT", "GEO"),
    *("IMAGE", "X-COST", "X-TICKETS-URL"),
)

known_zones = cache(available_timezones)


@dataclass(frozen=True)
class Series:
    line: int
    parts: list[icalendar.Component]
    """The event itself, then the occurrences that were changed."""
    calendar: icalendar.Component

    def text(self, name: str) -> str:
        return _text(self.parts[0], name)

    @property
    def repeats(self) -> bool:
        return any("RRULE" in part for part in self.parts)

    def digest(self) -> str:
        """Hash what it says, without the stamps that many servers renew with each request."""
        parts = [
            sorted(
                line for line in part.content_lines() if re.split("[;:]", line, maxsplit=1)[0] not in VOLATILE
            )
            for part in self.parts
        ]
        return hashlib.sha256(
            ascii((sorted(parts), _text(self.calendar, "X-WR-TIMEZONE"))).encode()
        ).hexdigest()


@once_per_blob
def parse_calendar(raw: Raw) -> list[Series]:
    # Some servers fold a line in the middle of a character.
    text = decode(re.sub(rb"\r?\n[ \t](?=[\x80-\xbf])", b"", raw.body))
    text = re.sub(r"\r+\n?", "\n", text)
    if not re.match(r"\s*BEGIN:VCALENDAR", text, re.I):
        raise CaptureError("Expected an iCalendar file, which starts with BEGIN:VCALENDAR.")
    if not re.search(r"END:VCALENDAR\s*$", text[-1000:], re.I):
        raise CaptureError("The calendar is cut short: it does not end with END:VCALENDAR.")
    try:
        calendars = icalendar.Calendar.from_ical(_with_sound_zones(text).encode(), multiple=True)
    except Exception as error:
        raise CaptureError(f"The calendar cannot be read: {first_line(error)}") from error
    lines = (number for number, line in enumerate(text.split("\n"), 1) if line.upper() == "BEGIN:VEVENT")
    by_uid: dict[object, list[Series]] = defaultdict(list)
    for calendar in calendars:
        for event in calendar.walk("VEVENT"):
            by_uid[_text(event, "UID") or id(event)].append(Series(next(lines, 0), [event], calendar))
    return [series for alike in by_uid.values() for series in _gathered(alike)]


def locator(index: int, month: date) -> str:
    """A rule may have no end, so an entry is a series as it is seen from one month."""
    return f"{index}@{month:%Y-%m}"


def capture_series(raw: Raw) -> Capture:
    index, _, month = (raw.locator or "").partition("@")
    if not month:
        raise CaptureError(
            "A calendar holds many documents: use `glaneur import`, or `icalendar` in a connector."
        )
    series = parse_calendar(raw)[int(index)]
    return Capture(url=raw.url, structured=occurrences(series, date.fromisoformat(f"{month}-01")))


def occurrences(series: Series, month: date) -> list[dict[str, Any]]:
    _refuse_if_unsound(series)
    alone = icalendar.Calendar(
        {"X-WR-TIMEZONE": zone} if (zone := _text(series.calendar, "X-WR-TIMEZONE")) else {}
    )
    alone.subcomponents = series.parts
    try:
        found = [_occurrence(one) for one in recurring_ical_events.of(alone).between(*_window(series, month))]
    except Exception as error:
        raise CaptureError(f"Its dates cannot be worked out: {first_line(error)}") from error
    found.sort(key=lambda one: one["DTSTART"])
    if len(found) > MAX_OCCURRENCES:
        found = [one for one in found if one["DTSTART"] >= str(month - BEHIND)] or found[-MAX_OCCURRENCES:]
    return found[:MAX_OCCURRENCES]


def _with_sound_zones(text: str) -> str:
    """Leave known zones to the time zone database, since feeds define them badly or for one year only.

    The parser remembers any other by its name, across calendars, so that name is made this calendar's own.
    """
    for definition in ZONE.findall(text)[:MAX_ZONES]:
        named = re.search(r"^TZID[^:\n]*:(.+)", definition, re.M)
        if not named or named[1] in WINDOWS_TO_OLSON or named[1] in known_zones():
            text = text.replace(definition, "")
        else:
            mark = hashlib.sha256(definition.encode()).hexdigest()[:8]
            text = re.sub(rf'(TZID[:=]"?)(?={re.escape(named[1])}[":;\n])', rf"\g<1>{mark} ", text)
    return text


def _gathered(alike: list[Series]) -> list[Series]:
    """Events that share a UID are versions of one, unless nothing says which is the latest."""
    changes = [one.parts[0] for one in alike if "RECURRENCE-ID" in one.parts[0]]
    whole = [one for one in alike if "RECURRENCE-ID" not in one.parts[0]]
    if not whole:
        return [Series(alike[0].line, changes, alike[0].calendar)]
    if len({one.text("SUMMARY") for one in whole}) == 1 or len(whole) == 2:
        latest = max(one.text("SEQUENCE").zfill(12) for one in whole)
        whole = [one for one in whole if one.text("SEQUENCE").zfill(12) == latest]
    next((one for one in whole if one.repeats), whole[0]).parts.extend(changes)
    return whole


def _refuse_if_unsound(series: Series) -> None:
    for part in series.parts:
        for name, problem in part.errors:
            if name in TIMING:
                raise CaptureError(f"Its {name} cannot be read: {problem}")
        if "DTSTART" not in part:
            raise CaptureError("It has no DTSTART.")
        start = _values(part, "DTSTART")[0]
        if (zone := start.params.get("TZID")) and isinstance(start.dt, datetime) and not start.dt.tzinfo:
            raise CaptureError(f"Its time zone {zone!r} is neither known nor defined in the calendar.")
        for rule in _values(part, "RRULE"):
            hurried = {"SECONDLY", "MINUTELY"} & set(rule.get("FREQ", ()))
            if hurried or len(rule.get("BYMINUTE", ())) * len(rule.get("BYSECOND", [0])) > 4:
                raise CaptureError("Its RRULE repeats more often than the limit of four times an hour.")
            if min(rule.get("INTERVAL", [1])) < 1:
                raise CaptureError("Its RRULE has an INTERVAL below 1.")


def _window(series: Series, month: date) -> tuple[date, date]:
    starts = [date(*part["DTSTART"].dt.timetuple()[:3]) for part in series.parts]
    rules = [rule for part in series.parts for rule in _values(part, "RRULE")]
    if all("COUNT" in rule or "UNTIL" in rule for rule in rules):
        return min(starts) - BEHIND, max(*starts, month) + AHEAD_IF_IT_ENDS
    return month - BEHIND, max(starts[0], month) + AHEAD


def _occurrence(event: icalendar.Component) -> dict[str, Any]:
    start, end = event["DTSTART"].dt, event["DTEND"].dt
    pictures = (one for one in _values(event, "ATTACH") if one.params.get("FMTTYPE", "").startswith("image/"))
    found = {
        "DTSTART": start.isoformat(),
        "DTEND": end.isoformat(),
        "TZID": getattr(getattr(start, "tzinfo", None), "key", ""),
        "ATTACH": next((str(one) for one in pictures if isinstance(one, str)), ""),
        **{name: _text(event, name) for name in TEXTS},
    }
    return {name: cleaned(value) for name, value in found.items() if value}


def _values(component: icalendar.Component, name: str) -> list[Any]:
    value = component.get(name, [])
    return value if isinstance(value, list) else [value]


def _text(component: icalendar.Component, name: str) -> str:
    for value in _values(component, name):
        if isinstance(value, icalendar.vCategory):
            return ", ".join(map(str, value.cats))
        if isinstance(value, icalendar.vGeo):
            return f"{value.latitude},{value.longitude}"
        if isinstance(value, str | int):
            return str(int(value) if isinstance(value, int) else value).strip()
    return ""
