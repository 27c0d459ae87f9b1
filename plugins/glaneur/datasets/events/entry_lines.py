"""Finds the lines of a page that each of a model's entries comes from."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from glaneur.capture.words import locate
from glaneur.datasets.events.entries import Entry
from glaneur.extract.page_text import PageText
from glaneur.extract.passage import Passage


def passages(page: PageText, entries: Sequence[Entry]) -> list[Passage | None]:
    """Return each entry's lines: from its title or first date, to where the next entry begins."""
    days: dict[tuple[int, int], list[int]] = {}
    for one in page.dates:
        days.setdefault((one.day, one.month), []).append(page.row(one.start))
    taken: set[int] = set()
    anchors = []
    for entry in entries:
        anchors.append(anchor := _anchor(page, entry, days, taken))
        taken |= set(anchor or ())
    starts = sorted({min(anchor) for anchor in anchors if anchor})
    stops = dict(pairwise([*starts, len(page.lines)]))
    return [
        anchor and Passage(page, range(min(anchor), max(stops[min(anchor)], max(anchor) + 1)), anchor[0])
        for anchor in anchors
    ]


def _anchor(
    page: PageText, entry: Entry, days: Mapping[tuple[int, int], list[int]], taken: set[int]
) -> tuple[int, int] | None:
    """Return the rows of an entry's title and first date. The stops of a tour have no title of their own."""
    quoted = (one for sitting in entry.sittings for one in page.dates_in(sitting["date"] or ""))
    dated = next((rows for one in quoted if (rows := days.get((one.day, one.month)))), [])

    def rows_with(words: str | None, row: int) -> list[int]:
        near = range(max(row - 6, 0), min(row + 5, len(page.lines)))
        return [at for at in near if at != page.heading_row and locate(words or "", page.lines[at][:400])]

    pairs = [(titled, row) for row in dated[:40] for titled in rows_with(entry.title, row)]
    pairs = pairs or [(row, row) for row in dated[:40] if row in rows_with(entry.venue, row)]
    pairs = pairs or [(row, row) for row in dated]
    if not pairs:
        titles = [page.row(start) for start, _ in Passage.whole(page).spans(entry.title or "")]
        pairs = [(row, row) for row in titles]
    return min(pairs, key=lambda pair: (bool(taken & set(pair)), abs(pair[0] - pair[1])), default=None)
