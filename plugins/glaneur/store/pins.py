"""Works out the groups of records that merges and splits ask for, when all are taken together."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple


class Grouping(NamedTuple):
    """A merge, which has no record `apart`, or a split."""

    decision: int
    together: Sequence[Hashable]
    apart: Sequence[Hashable] = ()


class _Group:
    def __init__(self, record: Hashable, pin: int) -> None:
        self.records, self.pin = [record], pin
        self.sides: set[int] = set()
        """Of the splits that it must keep to. A split's two sides differ by their last bit."""


def pins_of(groupings: Iterable[Grouping]) -> dict[Hashable, int]:
    """Return each record's pin. Every decision holds, but for what a later one contradicts."""
    groups: dict[Hashable, _Group] = {}
    for decision, together, apart in sorted(groupings, key=lambda one: -one.decision):
        sides = {2 * decision: together, 2 * decision + 1: apart}
        for side, records in sides.items():
            groups |= {record: _Group(record, side) for record in records if record not in groups}
        if {groups[record] for record in together} & {groups[record] for record in apart}:
            continue
        for side, records in sides.items() if apart else ():
            for record in records:
                groups[record].sides.add(side)
        for records in sides.values():
            _join(groups, records)
    return {record: group.pin for record, group in groups.items()}


def _join(groups: dict[Hashable, _Group], records: Sequence[Hashable]) -> None:
    joined: list[_Group] = []
    for group in dict.fromkeys(groups[record] for record in records):
        barred = {side ^ 1 for side in group.sides}
        if not (into := next((one for one in joined if one.sides.isdisjoint(barred)), None)):
            joined.append(group)
            continue
        into.records += group.records
        into.sides |= group.sides
        into.pin = max(into.pin, group.pin)
        groups |= dict.fromkeys(group.records, into)
