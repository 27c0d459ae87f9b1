"""Decides which published item each proposed cluster of records is."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import NAMESPACE_URL, UUID, uuid5


class Overlap(NamedTuple):
    """How many of a cluster's records were an item's, and since when. Older items have lower `seniority`."""

    cluster: str
    item: UUID
    records: int
    seniority: int
    since: datetime


class Identities(NamedTuple):
    items: dict[str, UUID]
    """By cluster."""
    merged_into: dict[UUID, UUID]
    """For each item that lost its records to another, the survivor."""


def identify(seeds: Mapping[str, str], overlaps: Sequence[Overlap], unchanged: Iterable[UUID]) -> Identities:
    """Give ids by greatest overlap, then to the oldest item, then to its oldest records.

    A cluster left without one derives it from its seed, which names its first record. So the same input
    gives the same ids on any machine, and a record that splits off again finds the id that it had.
    """
    # Of two clusters with an equal claim, the one that has another id to fall back on gives way.
    choices = Counter(overlap.cluster for overlap in overlaps)
    ranked = sorted(
        overlaps,
        key=lambda one: (-one.records, one.seniority, choices[one.cluster], one.since, seeds[one.cluster]),
    )
    items: dict[str, UUID] = {}
    taken = set(unchanged)
    for overlap in ranked:
        if overlap.cluster not in items and overlap.item not in taken:
            items[overlap.cluster] = overlap.item
            taken.add(overlap.item)
    merged_into: dict[UUID, str] = {}
    for overlap in ranked:
        if overlap.item not in taken:
            merged_into.setdefault(overlap.item, overlap.cluster)
    for cluster in sorted(seeds.keys() - items.keys()):
        item = uuid5(NAMESPACE_URL, seeds[cluster])
        while item in taken or item in merged_into:
            item = uuid5(item, "")
        items[cluster] = item
        taken.add(item)
    return Identities(items, {item: items[cluster] for item, cluster in merged_into.items()})
