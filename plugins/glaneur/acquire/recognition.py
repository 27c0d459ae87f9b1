"""Knows an entry again where its source gives it no lasting id.

Such an entry's content hash starts with a short hash of each likeness: a few of its values that,
together, tell it from the others. They are stored with it, and so are at hand for the next listing.
"""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace

from glaneur.acquire.listed import Entry
from glaneur.capture.words import squeeze

TITLE_EDGE = 5
SHIFTED_ONE_IN = 10
"""Where so many of a feed's keys have shifted, none of the others proves anything alone."""


def digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True, default=str).encode()).hexdigest()


def likenesses(name: str, day: str, hour: str, place: str) -> list[tuple[str, ...]]:
    """Return the tuples that identify an entry: all four values, then what stays if one is corrected."""
    name, place = squeeze(name), squeeze(place)
    return [
        (name, day, hour, place),
        (name, day, place),
        (name, day, hour),
        (name[:TITLE_EDGE], day, hour, place),
        (name[-TITLE_EDGE:], day, hour, place),
        (name, day[: len("YYYY-MM")], place),
    ]


def recognisable(content: object, alike: Iterable[tuple[str, ...]]) -> str:
    """Return the content hash of an entry that has these likenesses."""
    marks = (hashlib.blake2b(ascii(one).encode(), digest_size=6).hexdigest() for one in alike)
    return ".".join([*marks, digest(content)[:32]])


def recognise(entries: Sequence[Entry], known: Mapping[str, str], last: Sequence[str] = ()) -> list[Entry]:
    """Give each newcomer the key of the document that it replaces.

    `known` maps keys to content hashes, and `last` gives those of the last listing, in its order.
    """
    by_key: dict[str, Entry] = {}
    for entry in entries:
        by_key.setdefault(entry.key, entry)
    entries = _without_positions(list(by_key.values()), known)
    missing = known.keys() - {entry.key for entry in entries}
    new = {at for at, entry in enumerate(entries) if entry.provisional and entry.key not in known}
    found = list(entries)
    if not (missing and new):
        return found
    before = {key: _marks(content_hash) for key, content_hash in known.items()}
    now = [_marks(entry.content_hash) for entry in entries]
    for rank in range(max(len(now[at]) for at in new)):
        holders = defaultdict(list)
        for key, marks in before.items():
            holders["".join(marks[rank : rank + 1])].append(key)
        claims = Counter("".join(marks[rank : rank + 1]) for marks in now)
        for at in sorted(new):
            mark = "".join(now[at][rank : rank + 1])
            # A partial likeness that others share, as the dates of a weekly class do, proves nothing.
            if not mark or (rank and (claims[mark], len(holders[mark])) != (1, 1)):
                continue
            while holders[mark]:
                if (key := holders[mark].pop()) in missing:
                    found[at] = replace(entries[at], key=key)
                    missing.remove(key)
                    new.remove(at)
                    break
    for at, key in _among_namesakes(now, new, {key: before[key] for key in last if key in before}, missing):
        found[at] = replace(entries[at], key=key)
    return found


def _among_namesakes(
    now: Sequence[list[str]], new: Set[int], before: Mapping[str, list[str]], missing: Set[str]
) -> Iterator[tuple[int, str]]:
    """Pair the one newcomer of a loosest likeness with the one that left, unless it only extends a series."""
    listed, were_listed = defaultdict(list), defaultdict(list)
    for at, marks in enumerate(now):
        listed["".join(marks[-1:])].append(at)
    for key, marks in before.items():
        were_listed["".join(marks[-1:])].append(key)
    for mark in listed.keys() - {""}:
        came = [at for at in listed[mark] if at in new]
        left = [key for key in were_listed[mark] if key in missing]
        if len(came) == len(left) == 1 and (came[0] != listed[mark][-1] or left[0] == were_listed[mark][-1]):
            yield came[0], left[0]


def _marks(content_hash: str) -> list[str]:
    return content_hash.split(".")[:-1]


def _without_positions(entries: list[Entry], known: Mapping[str, str]) -> list[Entry]:
    """Make newcomers of the entries whose keys have passed to them from others, as positions in a feed do."""
    changed = [
        one
        for one in entries
        if one.provisional and _marks(known.get(one.key, ""))[:1] != _marks(one.content_hash)[:1]
    ]
    unchanged = {one.key for one in entries} - {one.key for one in changed}
    if not any(one.key in known for one in changed):
        return entries
    holders = {"".join(_marks(held)[:1]): key for key, held in known.items() if key not in unchanged}
    shifted = {
        one.key: holders[mark]
        for one in changed
        if (mark := "".join(_marks(one.content_hash)[:1])) in holders
    }
    doubted = {*shifted, *shifted.values()}
    if len(shifted) * SHIFTED_ONE_IN > len(unchanged):
        doubted |= {
            one.key
            for one in changed
            if set(_marks(one.content_hash)).isdisjoint(_marks(known.get(one.key, "")))
        }
    doubted = (doubted & known.keys()) - unchanged
    return [
        replace(one, key=digest((one.key, one.content_hash, len(known)))[:32]) if one.key in doubted else one
        for one in entries
    ]
