"""Keeps the year of a date that has none, when its row comes again months later."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date

from glaneur.acquire.listed import Entry
from glaneur.datasets.events.formats import locators
from glaneur.datasets.events.formats.copies import hashes
from glaneur.datasets.events.formats.copies.outlines import Known, Outline, Row
from glaneur.datasets.events.formats.copies.pairs import Pairs
from glaneur.store.entries import EarlierImport

NEAREST = 20
"""How many of the documents of one day of the year are tried, besides those of the same title."""


def keep_years(
    pairs: Pairs, imports: Sequence[EarlierImport], outline_of: Callable[[Entry], Outline | None]
) -> list[Row]:
    """Pair the rows that today's clock would put a year after their documents, and return them.

    "14 juillet" also comes again in next season's file. That file has lost most of the old one's rows.
    """
    repeats = _repeats(pairs, outline_of)
    if not repeats:
        return []
    present = {known.entry.id for known in (*pairs.of_known, *(known for known, _, _ in repeats.values()))}
    copied = set[int]()
    for one in reversed(imports):
        is_copy = 2 * len(one.document_ids & present) >= len(one.document_ids)
        copied = copied | one.document_ids if is_copy else copied - one.document_ids
    kept, soonest_below = [], date.max
    for row in sorted(pairs.rows, key=lambda one: -one.line):
        if row not in repeats:
            soonest_below = min(soonest_below, row.outline.first) if row.outline else soonest_below
            continue
        known, entry, outline = repeats[row]
        out_of_order = row.outline is not None and row.outline.first > soonest_below
        if (known.entry.id in copied or known.may_move(pairs.today) or out_of_order) and pairs.add(
            row, known
        ):
            # Its likenesses stay those of the year that it keeps.
            before = known.entry.content_hash.rpartition(".")[0]
            row.entry = replace(entry, content_hash=f"{before}.{hashes.content(entry.content_hash)}")
            row.outline = outline
            kept.append(row)
    return kept[::-1]


def _repeats(
    pairs: Pairs, outline_of: Callable[[Entry], Outline | None]
) -> dict[Row, tuple[Known, Entry, Outline]]:
    """Return each row that gives a document's first day if it is read on that day, as it is then read."""
    by_day, by_title = defaultdict(list), defaultdict(list)
    for known, was in sorted(pairs.left_over(), key=lambda pair: pair[1].first, reverse=True):
        by_day[was.first.month, was.first.day].append((known, was))
        by_title[was.first.month, was.first.day, was.title].append((known, was))
    repeats, taken = {}, set()
    for row, now in pairs.new_rows():
        if row.entry.format != "row":
            continue
        options = (
            (known, was)
            for day in now.days
            for known, was in (
                *by_title.get((day.month, day.day, now.title), ()),
                *by_day.get((day.month, day.day), ())[:NEAREST],
            )
            if known not in taken and was.first < day and now.has_title_like(was)
        )
        if nearest := min(options, key=lambda pair: now.differences(pair[1]), default=None):
            known, was = nearest
            entry = replace(row.entry, locator=locators.seen_on(row.entry.locator, was.first))
            if (then := outline_of(entry)) and was.first in then.days:
                repeats[row] = known, entry, then
                taken.add(known)
    return repeats
