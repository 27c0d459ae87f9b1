"""Asks a model for a page's events, and finds the lines that each one comes from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from glaneur.capture.content import Capture
from glaneur.capture.words import locate, squeeze
from glaneur.datasets.events.questions import AN_EVENT, QUESTIONS, SECOND_QUESTION, Purpose
from glaneur.extract.long_pages import parts
from glaneur.extract.model import Model
from glaneur.extract.page_text import PageText
from glaneur.extract.passage import Passage


@dataclass(frozen=True)
class Entry:
    """What a model says of one event, unchecked."""

    title: str | None
    sittings: Sequence[Mapping[str, str | None]]
    venue: str | None
    town: str | None
    price: str | None
    changes: Sequence[Mapping[str, str | None]]


@dataclass(frozen=True)
class Reply:
    is_event: float | None = None
    """From 1 for a page that announces events, to -1 for one that does not, if the model said."""
    entries: Sequence[Entry] = ()


def ask(model: Model, page: PageText) -> Reply:
    """Ask about a page. Where its abridged text may hide some of its events, read it in parts."""
    kind, entries = _ask(model, page, page.capture)
    is_a_programme = sum(len(one.sittings) for one in entries) > 2
    # A bulletin has no title, and its diary may be anywhere.
    if (is_a_programme or not page.capture.title) and _hides_dates(page):
        answers = [_ask(model, page, shown) for part, shown in parts(page) if part.dates]
        announcing = [
            found
            for said, found in answers
            if said == AN_EVENT or (said and model.is_small and said == "list")
        ]
        if announcing:
            return Reply(1, _joined(entry for found in announcing for entry in found))
    if kind == AN_EVENT or not kind:
        return Reply(1 if kind else None, _joined(entries))
    if model.is_small and page.dates:
        question = f"{page.capture.shown}\n\n{SECOND_QUESTION}"
        if (
            model.ask(QUESTIONS.instructions, question, Purpose, examples=QUESTIONS.examples).purpose
            == AN_EVENT
        ):
            return Reply(0, _joined(entries))
    # A larger model that denies an event, and gives its day and time unasked, is of two minds too.
    is_timed = any(sitting["time"] for one in entries for sitting in one.sittings)
    return Reply(0 if is_timed and not model.is_small else -1, _joined(entries))


def _ask(model: Model, page: PageText, capture: Capture) -> tuple[str | None, list[Entry]]:
    shown = page.excerpt(capture.shown)
    reply = QUESTIONS.ask(model, capture, entries=max(len(shown.dates), len(shown.times))).reply
    return reply["kind"], [Entry(**one) for one in reply["events"]]


def _hides_dates(page: PageText) -> bool:
    """Return whether a dated line is left out of the abridged text. Prose with no time does not count."""
    shown = set(page.capture.text.split("\n"))
    timed = {page.row(one.start) for one in page.times}
    rows = {page.row(one.start) for one in page.dates if not page.is_stamp(one)}
    wanted = {near for row in rows if row in timed or len(page.lines[row]) < 80 for near in (row - 1, row)}
    lines = (page.lines[row] for row in wanted if row in rows or page.lines[row] in page.capture.subheadings)
    return any(line not in shown and line not in page.capture.text for line in lines)


def _joined(entries: Iterable[Entry]) -> list[Entry]:
    """Join the entries that differ only by their sittings."""
    found: dict[Any, Entry] = {}
    for one in entries:
        key = (
            *(squeeze(words or "") for words in (one.title, one.venue, one.town, one.price)),
            str(one.changes),
        )
        earlier = found[key].sittings if key in found else []
        found[key] = replace(one, sittings=[*earlier, *(new for new in one.sittings if new not in earlier)])
    return list(found.values())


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
        rows = (page.row(start) for start, _ in Passage.whole(page).spans(entry.title or ""))
        pairs = [(row, row) for row in rows]
    return min(pairs, key=lambda pair: (bool(taken & set(pair)), abs(pair[0] - pair[1])), default=None)
