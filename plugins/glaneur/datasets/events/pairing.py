"""Says which sittings of two readings of a document are the same occurrence."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from enum import IntEnum
from typing import NamedTuple

from glaneur.capture.words import locate, squeeze
from glaneur.datasets.comparison import Clues
from glaneur.datasets.events.aspects import same_place
from glaneur.datasets.events.lifecycle import NOTICES, WITHDRAWN, lasting, part, took_place
from glaneur.datasets.events.like_titles import are_alike
from glaneur.datasets.events.likeness import likeness
from glaneur.extract.parts import MOST_PAIRS
from glaneur.extract.reading import Fields
from glaneur.publish.occurrences import Occurrences

SLIGHT = timedelta(days=2)
NEXT_SESSION = timedelta(days=6)
NEXT_EDITION = timedelta(days=180)
FEWEST_NEIGHBOURS = 8


class Tie(IntEnum):
    """What a new sitting has in common with an old one, the strongest first."""

    SLOT_AND_LIKE_TITLE = 0
    TITLE = 1
    LIKE_TITLE = 2
    SLOT = 3


class Sitting(NamedTuple):
    start: datetime
    place: int
    """In its reading."""
    name: str
    fields: Fields
    is_over: bool


def pair_sittings(
    before: Sequence[tuple[str, Fields]],
    former: Sequence[tuple[str, Fields]],
    after: Sequence[Fields],
    now: datetime,
) -> dict[int, int]:
    """Return, by its place in `after`, the place in `before + former` of the sitting that each one is.

    Both come with their parts, and each part is given once. One of `former` had left the document, and can
    only come back where it was.
    """
    parts = [name for name, _fields in (*before, *former)]
    old = _sittings([fields for _name, fields in (*before, *former)], now)
    new = _sittings(after, now)
    pairs = dict(_equal(old, new, parts))
    taken = {parts[place] for place in pairs.values()}
    last_day = max((one.start.date() for one in old if one.place < len(before)), default=now.date())
    last_kept: dict[str, datetime] = {}
    for place in pairs.values():
        _keep(last_kept, old[place])
    left = [one for one in old if parts[one.place] not in taken]
    for tie, gap, was, now_is in sorted(_ties(left, [one for one in new if one.place not in pairs])):
        if now_is.place in pairs or parts[was.place] in taken:
            continue
        if was.place >= len(before) and tie != Tie.SLOT_AND_LIKE_TITLE:
            continue
        # A series that drops one date and gains a last one has moved nothing.
        is_extension = now_is.start.date() > last_day and last_kept.get(was.name, was.start) > was.start
        if is_extension and gap >= SLIGHT and was.fields.get("status") != "postponed":
            continue
        if gap >= NEXT_EDITION and was.fields.get("status") == "cancelled":
            continue
        if gap and max(len(before), len(after)) > 1 and _is_another_stop(was, now_is):
            continue
        pairs[now_is.place] = was.place
        taken.add(parts[was.place])
        if gap < SLIGHT:
            _keep(last_kept, was)
    return pairs


def is_named(event: Fields, text: str) -> bool:
    return locate(event["title"], text) is not None


def is_still_named(event: Fields, records: Sequence[Fields], text: str) -> bool:
    return any(are_alike(event["title"], one["title"]) for one in records) or is_named(event, text)


def is_same(one: Fields, other: Fields) -> bool:
    """Return whether two events that share no record are surely one occurrence."""
    is_placed = any(one[name] and other[name] for name in ("venue", "city"))
    found = is_placed and part(one) == part(other) and likeness(one, other, Clues(False, False, False))
    return bool(found and found.sure)


def moved_by(before: Fields, after: Fields, now: datetime) -> timedelta | None:
    was, now_is = _sittings([before, after], now)
    is_elsewhere = any(
        before[name] and after[name] and not same_place(before[name], after[name])
        for name in ("venue", "city")
    )
    return None if was.is_over or is_elsewhere or was.name != now_is.name else abs(now_is.start - was.start)


def _sittings(records: Sequence[Fields], now: datetime) -> list[Sitting]:
    return [
        Sitting(datetime.fromisoformat(part(one)), place, squeeze(one["title"]), one, took_place(one, now))
        for place, one in enumerate(records)
    ]


def _keep(last_kept: dict[str, datetime], one: Sitting) -> None:
    last_kept[one.name] = max(one.start, last_kept.get(one.name, one.start))


def _equal(old: Sequence[Sitting], new: Sequence[Sitting], parts: Sequence[str]) -> Iterator[tuple[int, int]]:
    def gist(one: Sitting) -> tuple[object, ...]:
        return one.start, one.name, one.fields.get("venue"), one.fields.get("city")

    waiting = defaultdict(list)
    for one in reversed(new):
        waiting[gist(one)].append(one.place)
    taken = set()
    for one in old:
        if waiting[gist(one)] and parts[one.place] not in taken:
            taken.add(parts[one.place])
            yield waiting[gist(one)].pop(), one.place


def _ties(
    old: Sequence[Sitting], new: Sequence[Sitting]
) -> Iterator[tuple[Tie, timedelta, Sitting, Sitting]]:
    """Yield the pairs that may be one sitting. In a very long document, only neighbours in time are tried."""
    new, reach = sorted(new), max(FEWEST_NEIGHBOURS, MOST_PAIRS // max(len(old), 1))
    for was in old:
        middle = bisect(new, was.start, key=lambda one: one.start)
        for now_is in new[max(middle - reach, 0) : middle + reach]:
            gap, alike = (
                abs(now_is.start - was.start),
                are_alike(was.fields["title"], now_is.fields["title"]),
            )
            if not gap:
                yield Tie.SLOT_AND_LIKE_TITLE if alike else Tie.SLOT, gap, was, now_is
            # What has taken place cannot move, but a page may restate it at the hour that it really had.
            elif alike and (not was.is_over or (now_is.is_over and gap < NEXT_SESSION)):
                yield Tie.TITLE if was.name == now_is.name else Tie.LIKE_TITLE, gap, was, now_is


def _is_another_stop(was: Sitting, now_is: Sitting) -> bool:
    towns = was.fields.get("city"), now_is.fields.get("city")
    return was.start.date() != now_is.start.date() and all(towns) and not same_place(*map(str, towns))


OCCURRENCES = Occurrences(
    took_place, pair_sittings, is_still_named, is_same, moved_by, WITHDRAWN, NOTICES, lasting
)
