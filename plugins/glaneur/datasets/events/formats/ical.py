"""Reads the occurrences of an iCalendar series."""

from collections.abc import Iterator
from typing import Any

from glaneur.capture.content import Capture
from glaneur.datasets.events.formats import moments
from glaneur.datasets.events.formats.assembly import reading_of
from glaneur.datasets.events.formats.values import stated_fields
from glaneur.datasets.events.schedule import Sitting
from glaneur.datasets.events.schema_org import stated
from glaneur.extract.quotes import Stated
from glaneur.extract.reading import Context, Reading
from glaneur.language import _

FIELDS = {
    "SUMMARY": "title",
    "DESCRIPTION": "description",
    "LOCATION": "venue",
    "STATUS": "status",
    "CATEGORIES": "category",
    "CONTACT": "booking_contact",
    "GEO": "coordinates",
    "ATTACH": "image",
    "IMAGE": "image",
    "X-COST": "price_text",
    "X-TICKETS-URL": "booking_url",
}


def read_series(capture: Capture, context: Context, _model: object = None) -> Reading:
    if is_private(capture):
        return Reading(discarded=_("The calendar marks it as private."))
    return reading_of(_sittings(list(filter(_is_public, capture.structured)), capture.url, context), context)


def read_as_if_public(capture: Capture, context: Context) -> Reading:
    return reading_of(_sittings(capture.structured, capture.url, context), context)


def is_private(capture: Capture) -> bool:
    return bool(capture.structured) and not any(map(_is_public, capture.structured))


def _is_public(occurrence: dict[str, Any]) -> bool:
    hidden = occurrence.get("CLASS", "").upper() in ("PRIVATE", "CONFIDENTIAL")
    return not hidden and occurrence.get("STATUS", "").upper() not in ("DRAFT", "DELETED")


def _sittings(occurrences: list[dict[str, Any]], base: str, context: Context) -> Iterator[Sitting]:
    said: dict[str, object] | None = None
    fields: dict[str, Stated] = {}
    for one in occurrences:
        values = {field: one[name] for name, field in FIELDS.items() if name in one}
        if values != said:
            said, fields = values, stated_fields(values, base, context)
        # An author's zone need not be the place's, so the one that the connector declares comes first.
        own = None if context.timezone else moments.known_zone(one.get("TZID"))
        if start := moments.parse_stamp(one["DTSTART"]):
            end, quote = moments.parse_stamp(one["DTEND"]), f"{one['DTSTART']}/{one['DTEND']}"
            dates = moments.sitting(start, end, context.timezone or own, quote, excluded=True)
            yield fields | ({"timezone": stated(own)} if own else {}) | dates
