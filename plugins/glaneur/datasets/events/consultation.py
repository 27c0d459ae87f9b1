"""Decides whether a page needs the model, asks it, and reads the page with its answer."""

from glaneur.capture.content import Capture
from glaneur.datasets.events import entries, schema_org
from glaneur.datasets.events.entries import Reply
from glaneur.datasets.events.exam import exam
from glaneur.datasets.events.reader import read_with
from glaneur.errors import ReplyError
from glaneur.extract.exam import weights
from glaneur.extract.model import Model
from glaneur.extract.page_text import PageText
from glaneur.extract.reading import Context, Reading


def read_events(capture: Capture, context: Context, model: Model) -> Reading:
    page = PageText(capture, context)
    if schema_org.own_events(page) and _is_complete(page, alone := read_with(page, Reply(), {})):
        return alone
    trust = weights(exam().results(model))
    try:
        reply = entries.ask(model, page)
    except ReplyError:
        # The reply of a model that is never believed is not worth a failed document.
        if any(trust.values()):
            raise
        reply = Reply()
    return read_with(page, reply, trust)


def _is_complete(page: PageText, reading: Reading) -> bool:
    """Return whether structured data gives all that the text has to say, and the text bears it out."""
    shown = {str(page.day(one)) for one in page.dates}
    needed = ["start_date", "venue", "city", *["start_time"] * bool(page.times)]
    return bool(reading.records) and all(
        not one.flags
        and one.fields["start_date"] in shown
        and all(name in one.evidence and one.evidence[name]["from"] != "text" for name in needed)
        for one in reading.records
    )
