"""Decides whether a page needs the model, asks it, and reads the page with its answer."""

import re

from glaneur.capture.content import Capture
from glaneur.capture.words import squeeze
from glaneur.datasets.events import entries, schema_org
from glaneur.datasets.events.context_words import pattern
from glaneur.datasets.events.entries import Reply
from glaneur.datasets.events.exam import exam
from glaneur.datasets.events.reader import read_with
from glaneur.errors import ReplyError
from glaneur.extract.exam import weights
from glaneur.extract.model import Model
from glaneur.extract.page_text import PageText
from glaneur.extract.reading import Context, Reading
from glaneur.extract.recurrence import find_rules


def read_events(capture: Capture, context: Context, model: Model) -> Reading:
    page = PageText(capture, context)
    if _may_be_complete(page) and _is_complete(page, alone := read_with(page, Reply(), {})):
        return alone
    # With no figure and no weekly rule, such as on an empty shell, no answer could give a day.
    if (
        not page.capture.structured
        and not re.search(r"\d", capture.whole)
        and not find_rules(page, range(len(page.lines)))
    ):
        return read_with(page, Reply(), {})
    trust = weights(exam().results(model))
    try:
        reply = entries.ask(model, page)
    except ReplyError:
        # The reply of a small model that is never believed is not worth a failed document.
        if any(trust.values()) or not model.is_small:
            raise
        reply = Reply()
    return read_with(page, reply, trust)


def _may_be_complete(page: PageText) -> bool:
    """Return whether structured data is worth a reading alone: it has a venue, and no word casts doubt."""
    places = (schema_org.place(page, one) for one in schema_org.own_events(page))
    is_placed = any("venue" in place or page.context.declared.get("venue") for place in places)
    return is_placed and not pattern("kind.second_thoughts").search(page.folded)


def _is_complete(page: PageText, reading: Reading) -> bool:
    """Return whether structured data gives all that the text has to say, and the text bears it out."""
    needed = ["start_date", "venue", "city", *["start_time"] * bool(page.times)]
    is_marked = all(
        not one.flags
        and all(name in one.evidence and one.evidence[name]["from"] != "text" for name in needed)
        for one in reading.records
    )
    if not reading.records or not is_marked:
        return False
    if not page.dates and not page.times:
        return True
    text = read_with(PageText(page.capture.model_copy(update={"structured": []}), page.context), Reply(), {})
    return len(text.records) == len(reading.records) and all(
        squeeze(one.fields[name] or "") in squeeze(other.fields[name] or "")
        for one, other in zip(text.records, reading.records, strict=True)
        for name in (*needed, "end_date")
    )
