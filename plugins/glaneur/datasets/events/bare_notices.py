"""Reads a page that has replaced its dates with a notice, such as "Spectacle annulé"."""

from glaneur.capture.content import Capture
from glaneur.datasets.events import notices
from glaneur.datasets.events.consultation import read_events
from glaneur.datasets.events.lifecycle import took_place
from glaneur.datasets.events.pairing import is_named
from glaneur.datasets.events.reader import DECISIVE_FIELDS
from glaneur.extract.model import Model
from glaneur.extract.page_text import PageText
from glaneur.extract.reading import Context, Reading, Record, carried_over


def read_with_notices(capture: Capture, context: Context, model: Model) -> Reading:
    reading = read_events(capture, context, model)
    return Reading(records) if not reading.records and (records := _called_off(capture, context)) else reading


def _called_off(capture: Capture, context: Context) -> tuple[Record, ...]:
    """Return the sittings that the page had to come, if it still names their event and calls it off."""
    coming = [one for one in context.history().earlier if not took_place(one.fields, context.fetched_at)]
    if not coming or not all(is_named(one.fields, f"{capture.heading}\n{capture.title}") for one in coming):
        return ()
    status = notices.of_the_page(PageText(capture, context)).get("status")
    if not status or status.value not in ("cancelled", "postponed"):
        return ()
    return tuple(
        Record(
            {**one.fields, "status": status.value},
            {**carried_over(one.evidence), "status": {"from": "text", "quote": status.quote}},
            one.flags,
            doubtful=any(flag.startswith(DECISIVE_FIELDS) for flag in one.flags),
        )
        for one in coming
    )
