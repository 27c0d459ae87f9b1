"""Finds the document behind each link of a listing, among those whose address has changed."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import count

from glaneur.acquire.stamps import pattern
from glaneur.store.documents.addresses import Moved


def keys_of(links: Sequence[str], moved: Sequence[Moved], unmoved: Collection[str]) -> dict[str, str]:
    """Return the key of each of these canonical addresses. No two get the same.

    `unmoved` are those among them that are the key and the only address of a document.
    """
    keys = {link: link for link in links if link in unmoved}
    listed = set(links)
    keys |= {one.address: one.key for one in moved if one.address in listed and one.address not in keys}
    taken = set(keys.values())
    for one in moved:
        back = next((old for old in one.former_addresses if old in listed and old not in keys), None)
        if back and one.key not in taken:
            keys[back] = one.key
            taken.add(one.key)
    keys |= {
        link: key for link, key in _by_pattern(links, moved).items() if link not in keys and key not in taken
    }
    # An address that a document has left may be listed beside its new one, and may now show anything.
    used = {one.key for one in moved}
    return {link: keys.get(link) or _free_key(link, used) for link in links}


def past_keys_of(links: Sequence[str], moved: Sequence[Moved], unmoved: Collection[str]) -> dict[str, str]:
    """Do so for the links of an old listing, in which each of a document's addresses stands for it."""
    keys = _by_pattern(links, moved)
    keys |= {address: one.key for one in moved for address in one.former_addresses}
    keys |= {one.address: one.key for one in moved}
    return {link: link if link in unmoved else keys.get(link, link) for link in links}


def _by_pattern(links: Sequence[str], moved: Sequence[Moved]) -> dict[str, str]:
    """Pair links and documents that differ only by known stamps. A pattern that fits several is an id's."""
    by_places = defaultdict(list)
    for one in moved:
        if one.stamps:
            by_places[tuple(one.stamps)].append(one)
    keys: dict[str, str] = {}
    for places, documents in by_places.items():
        known = _alone((pattern(one.address, places), one.key) for one in documents)
        listed = _alone((pattern(link, places), link) for link in links)
        keys |= {listed[shape]: known[shape] for shape in known.keys() & listed.keys()}
    return keys


def _alone(pairs: Iterable[tuple[str, str]]) -> Mapping[str, str]:
    values = defaultdict(list)
    for shape, value in pairs:
        values[shape].append(value)
    return {shape: found[0] for shape, found in values.items() if len(found) == 1}


def _free_key(link: str, used: Collection[str]) -> str:
    keys = (f"{link}#{number}" if number > 1 else link for number in count(1))
    return next(key for key in keys if key not in used)
