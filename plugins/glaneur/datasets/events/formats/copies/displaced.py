"""Keeps an event's time and venue when a notice such as "Cancelled" takes their cells."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from glaneur.acquire.listed import Entry
from glaneur.datasets.events.formats import locators
from glaneur.datasets.events.formats.copies.pairs import Pairs
from glaneur.datasets.importing import Update
from glaneur.extract.reading import Fields

KEPT = ("start_time", "end_time", "venue")


def keep_displaced(pairs: Pairs, update: Update, read: Callable[[Entry], Sequence[Fields]]) -> None:
    """Give each notice the values that it lacks, and that all its document's sittings had."""
    notices = {
        known.entry.id: row
        for row, known in pairs.of_row.items()
        if row.entry.format == "row" and row.outline and row.outline.is_notice
    }
    for id, before in update.records(list(notices), KEPT):
        row = notices[id]
        now = read(row.entry)
        kept = {
            name: before[0][name]
            for name in KEPT
            if len({one[name] for one in before}) == 1
            and before[0][name]
            and not any(one[name] for one in now)
        }
        if "start_time" not in kept:
            kept.pop("end_time", None)
        if kept:
            row.entry = replace(row.entry, locator=locators.with_values(row.entry.locator, kept))
