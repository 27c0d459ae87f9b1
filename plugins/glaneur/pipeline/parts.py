"""Gives each record of a new reading its lasting identity within the document."""

from collections import Counter
from collections.abc import Mapping, Sequence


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
    if len(known) == len(keys) == 1:
        return list(known.values())
    taken = set(known.values())
    parts = []
    for key in keys:
        part = known.get(key)
        if part is None:
            # A record whose key has changed since may still be using this one as its name.
            part = key
            while part in taken:
                part += "+"
            taken.add(part)
        parts.append(part)
    return parts
