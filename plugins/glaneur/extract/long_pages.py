"""Divides a long document into parts that a model reads one at a time."""

from collections.abc import Iterator

from glaneur.capture.content import Capture
from glaneur.extract.page_text import PageText
from glaneur.extract.passage import Passage

CHARACTERS = 1800
OVERLAP = 3
"""The lines that a part repeats from the last one, so that what was cut at its end is whole in one."""


def parts(page: PageText) -> Iterator[tuple[Passage, Capture]]:
    """Yield each part with what to show for it: the page's title and heading, its lines, and the footer."""
    capture, first = page.capture, 0
    while first < len(page.lines):
        stop = min(max(page.row(page.offset(first) + CHARACTERS), first + 1), len(page.lines))
        lead = [capture.heading] if first > page.heading_row else []
        text = "\n".join([*lead, *page.lines[first:stop], capture.footer]).strip()
        yield Passage(page, range(first, stop), first), capture.model_copy(update={"text": text})
        first = stop - OVERLAP if stop < len(page.lines) and stop - first > 2 * OVERLAP else stop
