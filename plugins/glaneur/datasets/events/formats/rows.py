"""Reads one row of a table, whatever its columns are called."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from glaneur.capture.content import Capture
from glaneur.datasets.events.formats import columns, moments, statuses, written_dates, written_rules
from glaneur.datasets.events.formats.assembly import reading_of
from glaneur.datasets.events.formats.values import stated_fields, text, texts
from glaneur.datasets.events.schedule import Sitting
from glaneur.datasets.events.schema_org import stated
from glaneur.datasets.importing import Conventions
from glaneur.errors import CaptureError
from glaneur.extract.reading import Context, Reading, flag
from glaneur.language import _
from glaneur.messages import Message

DATE_FIELDS = ("start", "start_time", "end", "end_time")
BLANKS = frozenset(
    {"", "-", "n/a", "na", "null", "none", "nan", "#n/a", "#ref!", "#value!", "#div/0!", "#valeur!"}
)


def read_row(capture: Capture, context: Context, _model: object = None) -> Reading:
    values, context, conventions = unpacked(capture, context)
    return read_values(values, capture.url, context, conventions)


def unpacked(capture: Capture, context: Context) -> tuple[dict[str, Any], Context, Conventions]:
    """Return a captured row's values, and how to read them. Its locator may have added to them."""
    row, conventions, *rest = capture.structured
    values = values_of(row)
    told: dict[str, str] = dict(*rest)
    if day := told.pop("seen_on", None):
        context = replace(context, fetched_at=datetime.fromisoformat(f"{day}T12:00Z"))
    if told and (notice := statuses.in_another_cell(texts({name: values.get(name) for name in told}))):
        told[notice["status"].value] = notice["status"].quote
    return values | told, context, Conventions(**conventions)


def read_values(values: Mapping[str, Any], base: str, context: Context, conventions: Conventions) -> Reading:
    if statuses.is_withheld(texts(values)):
        return Reading(discarded=_("It is marked as a draft, as private or as deleted."))
    return read_as_if_public(values, base, context, conventions)


def read_as_if_public(
    values: Mapping[str, Any], base: str, context: Context, conventions: Conventions
) -> Reading:
    said = texts(values)
    sittings, flags = dates_of(values, context, conventions)
    borrowed = statuses.in_another_cell(said)
    if borrowed and borrowed["status"].quote == said.get("venue"):
        values = {**values, "venue": None}
    if borrowed and len(sittings) > 1 and borrowed["status"].quote not in said.values():
        borrowed, flags = {}, [*flags, flag("status", _("the row gives one that may be of any of its dates"))]
    if statuses.unknown_status(said, context):
        flags = [*flags, flag("status", _("the row gives one that is not known"))]
    fields = borrowed | stated_fields(values, base, context)
    return reading_of((fields | one for one in sittings), context, flags)


def values_of(row: Mapping[str, Any]) -> dict[str, Any]:
    """Return a row by field, less what spreadsheets and databases write in a cell that is empty."""
    return {
        field: value
        for field, value in columns.by_field(row).items()
        if field == "title" or not (isinstance(value, str) and value.strip().lower() in BLANKS)
    }


def dates_of(
    values: Mapping[str, Any], context: Context, conventions: Conventions
) -> tuple[list[Sitting], list[str]]:
    """Return a row's sittings, of which there is at least one, and their flags."""
    said = {name: text(values.get(name)) for name in DATE_FIELDS}
    if not said["start"]:
        raise CaptureError(Message("no_start_date", "It has no start date."))
    named = text(values.get("timezone"))
    if named and not moments.known_zone(named):
        raise CaptureError(
            Message(
                "unknown_zone",
                "{given!r} is not a time zone. Use a name such as Europe/Paris.",
                given=named[:60],
            )
        )
    zone = named or context.timezone
    found = written_dates.sittings(said, zone, context, conventions)
    said |= {name: text(values.get(name)) for name in ("title", "opening_hours")}
    found, flags = written_rules.applied(said, found, replace(context, timezone=zone), conventions)
    if not found:
        raise CaptureError(
            Message(
                "not_a_date",
                "{given!r} is not a date. Write it as 2027-03-05, or in words.",
                given=said["start"][:60],
            )
        )
    return [{"timezone": stated(named)} | one for one in found] if named else found, flags
