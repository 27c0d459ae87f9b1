"""Pairs each row with at most one item, the likeliest pairs first."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rapidfuzz import fuzz, process

from glaneur.acquire.page_identity import page_identity
from glaneur.datasets.comparison import Clues, Comparison
from glaneur.extract.reading import Fields
from glaneur.operations.compare.rows import Row

WORTH_A_LOOK = 80


class Pair(NamedTuple):
    row: int
    item: int
    sure: bool


@dataclass
class Pairing:
    pairs: list[Pair] = field(default_factory=list)
    repeats: list[Pair] = field(default_factory=list)
    """Rows that are surely an item which a likelier row took."""


class _Side:
    """The rows or the items, with what tells them apart. An id counts as a page."""

    def __init__(self, all_fields: Sequence[Fields], pages: Iterable[set[str]], how: Comparison) -> None:
        self.fields, self.pages = all_fields, list(pages)
        self.names, self.days = list(map(how.name, all_fields)), list(map(how.day, all_fields))
        self.holders: dict[Hashable, list[int]] = defaultdict(list)
        for at, (name, day, own) in enumerate(zip(self.names, self.days, self.pages, strict=True)):
            for key in (*own, name):
                self.holders[key].append(at)
                self.holders[key, day].append(at)
        # An address that stands for many names is a listing's, and tells nothing.
        names = Counter(
            page for page, _ in {(p, self.names[at]) for at, own in enumerate(self.pages) for p in own}
        )
        self.shared = {page for page, count in names.items() if count > 1}

    def is_alone(self, key: Hashable) -> bool:
        return len(self.holders.get(key, ())) <= 1


def pair(rows: Sequence[Row], items: Sequence[Fields], how: Comparison) -> Pairing:
    theirs = _Side([row.fields for row in rows], (_pages([row.url], [row.id]) for row in rows), how)
    sources = (
        _pages([s["url"] for s in item["sources"]], [item["id"], item["external_id"]]) for item in items
    )
    ours = _Side(items, sources, how)
    by_day: dict[str, dict[int, str]] = defaultdict(dict)
    for at, (name, day) in enumerate(zip(ours.names, ours.days, strict=True)):
        by_day[day][at] = name

    def plain_candidates(row: int) -> Iterator[int]:
        for key in (*(theirs.pages[row] - ours.shared), theirs.names[row]):
            yield from ours.holders.get((key, theirs.days[row]), ())

    def all_candidates(row: int) -> Iterator[int]:
        for key in (*(theirs.pages[row] - ours.shared), theirs.names[row]):
            yield from ours.holders.get(key, ())
        that_day = by_day[theirs.days[row]]
        for _, _, item in process.extract_iter(
            theirs.names[row], that_day, scorer=fuzz.token_set_ratio, score_cutoff=WORTH_A_LOOK
        ):
            yield item

    def judged(row: int, candidates: Iterable[int]) -> Iterator[tuple[float, Pair]]:
        for item in set(candidates):
            page = min((theirs.pages[row] & ours.pages[item]) - theirs.shared - ours.shared, default=None)
            key = page or theirs.names[row]
            clues = Clues(
                same_page=page is not None,
                only_ones=theirs.is_alone(key) and ours.is_alone(key),
                only_ones_that_day=all(side.is_alone((key, theirs.days[row])) for side in (theirs, ours)),
            )
            if likeness := how.likeness(theirs.fields[row], items[item], clues):
                yield likeness.score, Pair(row, item, likeness.sure)

    scored: list[tuple[float, Pair]] = []
    for row in range(len(rows)):
        # Most rows have a sure match by name or page, which spares them the search of their whole day.
        found = list(judged(row, plain_candidates(row)))
        scored += found if any(one.sure for _, one in found) else judged(row, all_candidates(row))
    return _best_first([one for _, one in sorted(scored, key=lambda both: (-both[0], both[1]))])


def _pages(urls: Iterable[str | None], ids: Iterable[str | None]) -> set[str]:
    web = (url for url in urls if url and url.startswith("http"))
    return {f"url:{page_identity(url)}" for url in web} | {f"id:{one}" for one in ids if one}


def _best_first(candidates: Sequence[Pair]) -> Pairing:
    pairing, rows, items = Pairing(), set[int](), set[int]()
    for one in candidates:
        if one.row not in rows and one.item not in items:
            pairing.pairs.append(one)
            rows.add(one.row)
            items.add(one.item)
    for one in candidates:
        if one.sure and one.row not in rows:
            pairing.repeats.append(one)
            rows.add(one.row)
    return Pairing(sorted(pairing.pairs), sorted(pairing.repeats))
