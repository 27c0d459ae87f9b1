"""The pairs of a row and a document, and the ways to find those that stay on their day."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from datetime import date
from functools import cached_property

from glaneur.acquire.recognition import TITLE_EDGE
from glaneur.datasets.events.formats.copies import hashes
from glaneur.datasets.events.formats.copies.outlines import MOST_PAIRS, Known, Outline, Row


class Pairs:
    def __init__(self, rows: Sequence[Row], known: Sequence[Known], today: date) -> None:
        self.rows, self.known, self.today = rows, known, today
        self.of_row: dict[Row, Known] = {}
        self.of_known: dict[Known, Row] = {}
        self.copied: set[Known] = set()
        """The documents that the file would list in full, as it repeats theirs."""
        self.parts: dict[Row, Known] = {}
        """The rows that are about only some of a document's dates, and so do not replace it."""
        self.doubted: dict[Row, Known] = {}
        """The rows that have a document's title and id, but may be another month's."""

    def add(self, row: Row, known: Known) -> bool:
        """Pair them, unless either is taken or the row would wipe out the document's other dates."""
        if row in self.of_row or known in self.of_known:
            return False
        if known not in self.copied and self.is_part(row, known):
            self.parts[row] = known
            return False
        if self._is_another_days_notice(row, known):
            return False
        self.of_row[row], self.of_known[known] = known, row
        return True

    def is_part(self, row: Row, known: Known) -> bool:
        """Return whether a row is one day of a series or a range, or a notice about some of its days."""
        now, was = row.outline, known.outline
        if not (now and was and now.is_within(was, self.today)):
            return False
        if hashes.id_of_row(row) == hashes.id_of_known(known):
            # A calendar cancels a whole series by its id and its start.
            return now.is_notice and not (row.entry.format == "ical" and now.first == was.first)
        return now.is_notice or row.withheld or now.first == now.last

    def _is_another_days_notice(self, row: Row, known: Known) -> bool:
        """Return whether both are notices about a series, each for its own days."""
        now, was = row.outline, known.outline
        if not (now and was and now.is_notice and was.is_notice) or now.shares_a_day(was):
            return False
        return any(now.is_within(one, self.today) for one in self._series[now.title, now.town])

    @cached_property
    def _series(self) -> dict[tuple[str, str], list[Outline]]:
        found = defaultdict(list)
        for known in self.known:
            if (one := known.outline) and one.first < one.last and not one.is_notice:
                found[one.title, one.town].append(one)
        return found

    def new_rows(self) -> list[tuple[Row, Outline]]:
        return [(row, row.outline) for row in self.rows if row.outline and row not in self.of_row]

    def left_over(self) -> list[tuple[Known, Outline]]:
        return [(one, one.outline) for one in self.known if one.outline and one not in self.of_known]

    def missing(self) -> list[tuple[Known, Outline]]:
        """Return the documents that are still to come, and that no row is."""
        return [pair for pair in self.left_over() if not pair[0].entry.gone and pair[0].may_move(self.today)]

    def add_equal(self, of_row: Callable[[Row], Hashable], of_known: Callable[[Known], Hashable]) -> None:
        """Pair those for which the functions give the same value: under the same id first, then any."""
        for with_id in (True, False):
            holders: dict[tuple[Hashable, object], list[Known]] = defaultdict(list)
            for known in sorted(self.known, key=lambda one: (not one.entry.gone, -one.entry.id)):
                if known not in self.of_known and (value := of_known(known)):
                    holders[value, with_id and hashes.id_of_known(known)].append(known)
            for row in self.rows:
                if row not in self.of_row and (
                    found := holders.get((of_row(row), with_id and hashes.id_of_row(row)))
                ):
                    self.add(row, found[-1])
                    if row in self.of_row:
                        found.pop()


def pair_corrected(pairs: Pairs) -> None:
    """Pair the rows that have a document's day, and a title like its own.

    A file of additions may hold a second sitting or another branch's. So a row that differs in more than
    one value, or has another id, is a correction only in a copy of the file that held the document.
    """
    by_day, rows_by_day = defaultdict(list), defaultdict(list)
    for known, was in pairs.left_over():
        for day in {*was.days, was.last}:
            by_day[day].append((known, was))
    for row, now in pairs.new_rows():
        for day in {
            now.first,
            now.next_day(pairs.today) if now.days[-1] >= pairs.today else now.first,
            now.last,
        }:
            rows_by_day[day].append((row, now))
    found = []
    for day, rows in rows_by_day.items():
        crowded = len(rows) * len(by_day[day]) > MOST_PAIRS
        groups = defaultdict(list)
        for known, was in by_day[day]:
            groups[crowded and (was.title, was.town)].append((known, was))
        for row, now in rows:
            for known, was in groups[crowded and (now.title, now.town)][: 10 if crowded else None]:
                count = now.differences(was)
                alike = now.has_title_like(was)
                if (
                    count < 3
                    and now.shares_a_day(was)
                    and (alike or (count == 1 and _share_an_end(now, was)))
                ):
                    other_id = not row.entry.provisional and hashes.has_id(known)
                    other_town = (
                        bool(now.town and was.town) and now.town != was.town and now.venue != was.venue
                    )
                    plain = (
                        count < 2
                        and not other_id
                        and not other_town
                        and (alike or len(pairs.rows) == len(pairs.known) or bool(now.hour and now.venue))
                    )
                    partly = pairs.is_part(row, known) or was.is_within(now, pairs.today)
                    rank = not alike, partly, count, known.entry.gone, now.hour != was.hour
                    found.append((rank, plain, row, known))
    for _, plain, row, known in sorted(found, key=lambda one: one[0]):
        if plain or known in pairs.copied:
            pairs.add(row, known)


def _share_an_end(now: Outline, was: Outline) -> bool:
    """Return whether two events at the same hour and venue have titles that start or end alike."""
    ends = slice(TITLE_EDGE), slice(-TITLE_EDGE, None)
    return (now.hour, now.venue) == (was.hour, was.venue) and any(
        now.title[one] == was.title[one] for one in ends
    )
