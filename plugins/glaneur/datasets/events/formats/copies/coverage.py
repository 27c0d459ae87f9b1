"""Tells what the absence of a row means, from how far the new file repeats each earlier one."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from functools import cached_property
from itertools import islice

from glaneur.datasets.events.formats.copies import hashes
from glaneur.datasets.events.formats.copies.outlines import Known, Outline, Row
from glaneur.datasets.events.formats.copies.pairs import Pairs
from glaneur.store.entries import EarlierImport

ROWS_TRIED = 20
CHANGED_FOR_EACH_ABSENT = 4
"""With this many of its rows here for each that is not, a file is repeated even if all have changed."""
FULL_MONTH = 3
"""A month that loses so many rows, and keeps none, is one that the file leaves out."""
Period = tuple[date, date]


class Coverage:
    """The new file, held against one earlier file, with the pairs that have been found so far."""

    def __init__(
        self, pairs: Pairs, earlier: EarlierImport, says_the_same: Callable[[Row, Known], bool]
    ) -> None:
        self._pairs, self._earlier, self._says_the_same = pairs, earlier, says_the_same
        self._outlines = [row.outline for row in pairs.rows if row.outline]
        held = earlier.document_ids
        self.missing = {known: was for known, was in pairs.missing() if known.entry.id in held}
        present = [(row, known) for row, known in pairs.of_row.items() if known.entry.id in held]
        starts = [one.outline.first for one in pairs.known if one.outline and one.entry.id in held]
        self.period = min(starts, default=date.max), max(starts, default=date.min)
        added = set(pairs.rows) - {row for row, _ in present}
        self._goes_further = any(row.outline and row.outline.first > self.period[1] for row in added)
        # The next month's file has this one's exhibitions and series too.
        telling = self._goes_further and any(row.outline and row.outline.is_short for row in pairs.rows)
        self.present = [
            (row, known) for row, known in present if not telling or (row.outline and row.outline.is_short)
        ]

    @cached_property
    def repeats(self) -> bool:
        """Whether it has a row just as the earlier file had it, which no file of changes or additions has."""
        untouched = [pair for pair in self.present if pair[1].entry.changed_in <= self._earlier.run_id]
        return any(
            hashes.content(row.entry.content_hash) == hashes.content(known.entry.content_hash)
            for row, known in untouched
        ) or any(self._says_the_same(*pair) for pair in islice(untouched, ROWS_TRIED))

    @cached_property
    def dates(self) -> Period:
        """The dates that it covers: from its first row to its last, in whole months if it is a copy."""
        outlines = self._outlines
        if not self._goes_further and (len(self.present) > len(self.missing) or len(self.missing) == 1):
            first, last = period_of(outlines)
            return first.replace(day=1), (last.replace(day=28) + timedelta(days=4)).replace(
                day=1
            ) - timedelta(days=1)
        return period_of([one for one in outlines if one.is_short] or outlines)

    @cached_property
    def within_dates(self) -> set[Known]:
        first, last = self.dates
        today = self._pairs.today
        by_month = defaultdict(set)
        for known, was in self.missing.items():
            day = was.next_day(today)
            # What began before today is covered by a file that goes back to its start, too.
            if was.last >= today and (first <= day <= last or first <= was.first <= last):
                by_month[day.year, day.month].add(known)
        listed = {(day.year, day.month) for one in self._outlines for day in one.days}
        covered = (found for month, found in by_month.items() if month in listed or len(found) < FULL_MONTH)
        return set[Known]().union(*covered)

    @cached_property
    def withdrawn(self) -> set[Known]:
        """The missing documents that the file would list if they still took place."""
        if not self.present or not (absent := self.within_dates):
            return set()
        enough = 1 if self.repeats else CHANGED_FOR_EACH_ABSENT
        return absent if len(self.present) >= enough * len(absent) else set()


def period_of(outlines: Sequence[Outline]) -> Period:
    if not outlines:
        return date(2000, 1, 1), date(1999, 1, 1)
    return min(one.first for one in outlines), max(one.days[-1] for one in outlines)
