"""Pairs a row that has no lasting id with the document of the same title that it has left on another day."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from rapidfuzz import fuzz

from glaneur.datasets.events.formats.copies.coverage import Coverage
from glaneur.datasets.events.formats.copies.outlines import MOST_PAIRS, SHORT, Known, Outline, Row
from glaneur.datasets.events.formats.copies.pairs import Pairs

FOUR_WEEKS = timedelta(days=28)
RESPELLED = 90


def pair_moved(pairs: Pairs, coverages: Sequence[Coverage], whole: bool) -> list[tuple[Row, Known]]:
    """Pair the rows that have moved, and return those that may have, by less than four weeks.

    The old day must be missing from a file that would list it, or the row may be one more date.
    `whole` says that the file lists all that is to come.
    """
    options = _nearest(pairs)
    vacated = {known for _, known in options if whole or (known.outline and known.outline.postponed)}
    for coverage in coverages:
        movers = {known: row for row, known in options if known in coverage.missing}
        others = len(coverage.missing) - len(movers)
        if not movers:
            continue
        if not coverage.present:
            vacated |= movers.keys() if _all_slipped(pairs, coverage, movers) else set()
        elif not others or (coverage.repeats and len(coverage.present) > others):
            vacated |= movers.keys()
        elif coverage.repeats and len(coverage.present) + len(movers) >= len(
            coverage.within_dates - movers.keys()
        ):
            # The first row may have taken the file's first day with it.
            near = {known for known, row in movers.items() if _gap(row, known) < SHORT}
            vacated |= near | (movers.keys() & coverage.within_dates)
    for row, known in options:
        if known in vacated:
            pairs.add(row, known)
    return [(row, known) for row, known in options if known not in vacated and _gap(row, known) < FOUR_WEEKS]


def _gap(row: Row, known: Known) -> timedelta:
    return abs(row.outline.first - known.outline.first) if row.outline and known.outline else timedelta.max


def _all_slipped(pairs: Pairs, coverage: Coverage, movers: dict[Known, Row]) -> bool:
    """Return whether the file is the site's whole programme, a little later, and not the next month's."""
    if not len(movers) == len(pairs.missing()) == len(pairs.new_rows()) or pairs.doubted:
        return False
    days = [
        (coverage.missing[known].first, row.outline.first) for known, row in movers.items() if row.outline
    ]
    overlaps = len(days) == 1 or min(now for _, now in days) <= coverage.period[1]
    return overlaps and all(abs(now - was) < FOUR_WEEKS for was, now in days)


def _nearest(pairs: Pairs) -> list[tuple[Row, Known]]:
    """Return the possible moves, each row and document once.

    Where a title has several dates, one moves by less than the step to the next: a new last date is no move.
    """
    old_days = _days_by_title([one.outline for one in pairs.known if not one.entry.gone])
    new_days = _days_by_title([row.outline for row in pairs.rows])
    found = []
    for row, now, known, was in _of_like_title(pairs):
        gap = abs(now.first - was.first)
        step = min(
            _step(old_days.get((was.title, was.town), ()), was.first),
            _step(new_days[now.title, now.town], now.first),
        )
        # A whole series may have gone a little later or earlier. One that starts anew is the next term's.
        overlap = now.first <= was.last and was.first <= now.last
        if gap < step and (len(now.days) == len(was.days) == 1 or overlap or (now.is_short and was.is_short)):
            found.append(((known.entry.gone, now.differences(was), gap), row, known))
    trial = Pairs(pairs.rows, pairs.known, pairs.today)
    trial.copied, trial.parts = pairs.copied, pairs.parts
    return [(row, known) for _, row, known in sorted(found, key=lambda one: one[0]) if trial.add(row, known)]


def _of_like_title(pairs: Pairs) -> Iterator[tuple[Row, Outline, Known, Outline]]:
    rows, missing = [pair for pair in pairs.new_rows() if pair[1].last >= pairs.today], pairs.missing()
    # A postponed event may leave the file until it has a new day.
    missing += [(known, was) for known, was in pairs.left_over() if known.entry.gone and was.postponed]
    crowded = len(rows) * len(missing) > MOST_PAIRS
    groups = defaultdict(list)
    for known, was in sorted(missing, key=lambda pair: pair[1].first):
        groups[crowded and (was.title, was.town)].append((known, was))
    for row, now in rows:
        group = groups[crowded and (now.title, now.town)]
        at = bisect_left(group, now.first, key=lambda pair: pair[1].first)
        for known, was in group[max(at - 2, 0) : at + 2] if crowded else group:
            same_town = now.town == was.town or not (now.town and was.town)
            if same_town and now.has_title_like(was) and _is_close_enough(now, was):
                yield row, now, known, was


def _is_close_enough(now: Outline, was: Outline) -> bool:
    """A respelled title needs the same hour or place, and one that is merely alike needs both."""
    allowed = 2 if fuzz.ratio(now.title, was.title) >= RESPELLED else 1
    return now.title == was.title or now.differences(was) <= allowed


def _days_by_title(outlines: Sequence[Outline | None]) -> dict[tuple[str, str], list[date]]:
    days = defaultdict(set)
    for one in filter(None, outlines):
        days[one.title, one.town].add(one.first)
    return {title: sorted(found) for title, found in days.items()}


def _step(days: Sequence[date], day: date) -> timedelta:
    """Return how far a day is from the nearest other one."""
    at = bisect_left(days, day)
    return min((abs(one - day) for one in days[max(at - 1, 0) : at + 2] if one != day), default=timedelta.max)
