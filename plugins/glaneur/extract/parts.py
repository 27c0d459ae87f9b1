"""Gives each record of a new reading its lasting identity within the document."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import product

from glaneur.store.readings import NewRecord

MOST_PAIRS = 40_000


def distinct_keys(keys: Sequence[str]) -> list[str]:
    """Number the repeats, since two identical lines of a document are still two records."""
    seen: Counter[str] = Counter()
    numbered = []
    for key in keys:
        seen[key] += 1
        numbered.append(f"{key}#{seen[key]}")
    return numbered


def assign_parts(known: Mapping[str, str], keys: Sequence[str]) -> list[str]:
    """Return a part for each of the distinct `keys`. `known` gives the parts of the last reading, by key."""
    taken = set(known.values())
    return list(taken) if len(taken) == len(keys) == 1 else name_parts(known, keys, taken)


def name_parts(known: Mapping[str, str], keys: Sequence[str], taken: Collection[str]) -> list[str]:
    """Return the known part of each key, or else a new one that is not `taken`."""
    # A part has two keys while a change to it waits, and the first has it.
    wanted, taken = set(keys), set(taken)
    owners = {part: key for key, part in reversed(list(known.items())) if key in wanted}
    parts = []
    for key in keys:
        part = known.get(key)
        if part is None or owners[part] != key:
            # A record whose key has changed since may still be using this one as its name.
            part = key
            while part in taken:
                part += "+"
            taken.add(part)
        parts.append(part)
    return parts


def inherited_parts(before: Sequence[NewRecord], after: Sequence[NewRecord]) -> dict[str, str]:
    """Return the parts of `before` by key, for a reading of the same bytes. Give both in the order of keys.

    The page has not changed, so a record under a new key is an old one, read better. It takes the part of
    the likest record that lost its key, if they agree on half of their values or none is left over.
    """
    known = {record["part_key"]: record["part"] for record in before}
    keys = {record["part_key"] for record in after}
    lost = [record for record in before if record["part_key"] not in keys]
    new = [record for record in after if record["part_key"] not in known]
    one_each = len(lost) == len(new)
    if len(lost) * len(new) > MOST_PAIRS:
        pairs = list(zip(lost, new, strict=True)) if one_each else []
    else:
        pairs = [pair for pair in product(lost, new) if one_each or _likeness(*pair) >= 0.5]
        pairs.sort(key=lambda pair: -_likeness(*pair))
    for old, record in pairs:
        if old["part_key"] in known and record["part_key"] not in known:
            known[record["part_key"]] = known.pop(old["part_key"])
    return known


def _likeness(old: NewRecord, new: NewRecord) -> float:
    stated = [name for name, value in old["fields"].items() if value is not None]
    return len([name for name in stated if old["fields"][name] == new["fields"].get(name)]) / max(
        len(stated), 1
    )
