"""Reads one item of a list page, by the rules of a page of its own."""

from glaneur.capture.content import Capture
from glaneur.datasets.events.bare_notices import read_with_notices
from glaneur.extract.model import Model
from glaneur.extract.page_text import PageText
from glaneur.extract.reading import Context, Reading


def read_item(capture: Capture, context: Context, model: Model) -> Reading:
    return read_with_notices(_titled(capture, context), context, model)


def _titled(capture: Capture, context: Context) -> Capture:
    """Return the capture with the item's name as its heading.

    An item often leads with its date, in the markup of a heading. Its name is then what follows.
    """
    page = PageText(capture, context)
    letters = list(page.text)
    for spans in (page.dates, page.times, page.amounts):
        for one in spans:
            letters[one.start : one.end] = "\n" * (one.end - one.start)
    rest = [piece.strip(" ,:|-–—·@") for piece in "".join(letters).split("\n")]
    names = [piece for piece in rest if sum(map(str.isalpha, piece)) > 2]
    heading = next((name for name in names if name in capture.heading), next(iter(names), ""))
    if len(heading) * 2 > len(capture.heading) and capture.heading.startswith(heading):
        return capture
    return capture.model_copy(update={"heading": heading, "title": heading})
