"""Reads an event of OpenAgenda, from its own interface or as Opendatasoft portals publish it again."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any

from glaneur.capture.content import Capture
from glaneur.capture.json_entry import pick
from glaneur.capture.structured import listed
from glaneur.datasets.events import open_days
from glaneur.datasets.events.formats import moments, rows
from glaneur.datasets.events.formats.assembly import reading_of
from glaneur.datasets.events.formats.values import stated_fields, text
from glaneur.datasets.events.schedule import Sitting
from glaneur.datasets.events.schema_org import stated
from glaneur.datasets.importing import Conventions
from glaneur.errors import CaptureError
from glaneur.extract.reading import Context, Reading
from glaneur.messages import Message

STATUSES = {"4": "postponed", "5": "sold out", "6": "cancelled"}
FIELDS = {
    "title": "title",
    "description": "description",
    "price_text": "conditions",
    "image_credit": "imageCredits",
    "venue": "location/name",
    "address": "location/address",
    "postcode": "location/postalCode",
    "city": "location/city",
    "latitude": "location/latitude",
    "longitude": "location/longitude",
}
OPEN_FOR_VISITS = timedelta(hours=4)
FEWEST_OPEN_DAYS = 5


def read_event(capture: Capture, context: Context, _model: object = None) -> Reading:
    event = capture.structured[0]
    values = {field: _translated(pick(event, pointer)) for field, pointer in FIELDS.items()}
    values["image"] = text(pick(event, "image/base")) + text(pick(event, "image/filename"))
    # Without `detailed`, an answer gives only these timings.
    timings = event.get("timings") or [event.get(f"{name}Timing") for name in ("first", "next", "last")]
    zone = moments.known_zone(text(event.get("timezone") or pick(event, "location/timezone")))
    return _reading(values, event | {"timings": timings}, zone, capture.url, context)


def read_record(capture: Capture, context: Context, _model: object = None) -> Reading:
    """Read a record of Opendatasoft. Any dataset other than OpenAgenda's is a table like a partner's."""
    record = {name: _unwrapped(value) for name, value in capture.structured[0].items()}
    values = rows.values_of(record)
    if isinstance(record.get("timings"), list):
        return _reading(values, record, None, capture.url, context)
    return rows.read_values(values, capture.url, context, Conventions("dmy"))


def _reading(
    values: dict[str, Any], event: Mapping[str, Any], zone: str | None, base: str, context: Context
) -> Reading:
    ways = [one for one in listed(event.get("registration")) if isinstance(one, dict)]
    values = values | {
        "status": STATUSES.get(text(pick(event, "status/id") or event.get("status"))),
        "booking_url": next((one.get("value") for one in ways if one.get("type") == "link"), None),
        "booking_contact": [one.get("value") for one in ways if one.get("type") != "link"],
    }
    fields = stated_fields(values, base, context) | ({"timezone": stated(zone)} if zone else {})
    return reading_of((fields | one for one in _sittings(listed(event["timings"]), zone, context)), context)


def _sittings(timings: list[Any], zone: str | None, context: Context) -> list[Sitting]:
    spans: list[tuple[datetime, date | None, str]] = []
    for timing in filter(None, timings):
        stamps = [text(pick(timing, name)) for name in ("begin", "end")]
        start, end = map(moments.parse_stamp, stamps)
        if not isinstance(start, datetime):
            raise CaptureError(
                Message(
                    "unreadable_timing",
                    "Expected the moment at which a timing begins, and found {given!r}.",
                    given=stamps[0][:60],
                )
            )
        spans.append((start, end, " / ".join(stamps)))
    # An offset is the place's own, unless it is UTC's.
    found = [
        moments.sitting(start, end, zone or (None if start.utcoffset() else context.timezone), quote)
        for start, end, quote in sorted(spans, key=lambda span: span[2])
    ]
    return [_as_range(found)] if _is_open_for_visits(found) else found


def _is_open_for_visits(sittings: list[Sitting]) -> bool:
    """An exhibition comes as a timing for each day that it is open: long days, and most days."""
    open_for: dict[date, timedelta] = {}
    for one in sittings:
        day = date.fromisoformat(one["start_date"].value)
        hours = [
            datetime.fromisoformat(f"{day}T{one[name].value}")
            for name in ("start_time", "end_time")
            if name in one
        ]
        length = hours[1] - hours[0] if len(hours) == 2 else timedelta(0)
        open_for[day] = open_for.get(day, timedelta(0)) + (
            length if length >= OPEN_FOR_VISITS / 2 else timedelta(0)
        )
    long_days = sum(length >= OPEN_FOR_VISITS for length in open_for.values())
    if long_days < max(FEWEST_OPEN_DAYS, len(open_for) / 2):
        return False
    return len(open_for) * 3 > (max(open_for) - min(open_for)).days


def _as_range(sittings: list[Sitting]) -> Sitting:
    """Return one range, with the usual hours of each day of the week on which it ever opens."""
    by_day: dict[date, list[str]] = {}
    for one in sittings:
        spans = by_day.setdefault(date.fromisoformat(one["start_date"].value), [])
        spans += [f"{one['start_time'].value}-{one['end_time'].value}"] if "end_time" in one else []
    by_weekday: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for day, spans in by_day.items():
        by_weekday[day.weekday()][",".join(spans)] += 1
    usual = {weekday: hours.most_common(1)[0][0] for weekday, hours in by_weekday.items()}
    written = "; ".join(open_days.weekly(usual)).removeprefix("Mo-Su ")
    return {
        "start_date": sittings[0]["start_date"],
        "end_date": sittings[-1]["start_date"],
        "opening_hours": stated(written, sittings[0]["start_date"].quote),
    }


def _translated(value: Any) -> Any:
    """Return a text in French, else in the first language that it has."""
    return value.get("fr") or next(filter(None, value.values()), None) if isinstance(value, dict) else value


def _unwrapped(value: Any) -> Any:
    """Opendatasoft has no nested values, and holds them as JSON inside a string."""
    with suppress(ValueError, RecursionError):
        return json.loads(value) if isinstance(value, str) and value.startswith(("[{", '{"')) else value
    return value
