"""What a run read, beside what the site usually gives. It is weighed in documents, not in records."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from itertools import takewhile
from typing import Any

from glaneur.store.completeness import Filled
from glaneur.store.history import Volume
from glaneur.store.judged import Read, Records

MOVED_DAYS = 60


@dataclass(frozen=True)
class Observations:
    reads: Sequence[Read]
    volume: Volume = field(default_factory=Volume)
    held: Sequence[Read] = ()
    """Earlier readings that are still held. Without them, a fault would slip through page by page."""
    usual: Sequence[Read] = ()
    completeness: Mapping[str, Sequence[Filled]] = field(default_factory=dict)
    unchanged: int = 0
    """How many known documents were seen as they were."""

    @cached_property
    def with_records(self) -> list[Read]:
        return [read for read in self.reads if read.records]

    @cached_property
    def unaccepted(self) -> list[Read]:
        return [*self.reads, *self.held]

    def history_of(self, name: str) -> tuple[Sequence[Filled], Sequence[Filled]]:
        """Split the accepted runs into the latest, too small to be held for lacking a field, and the rest."""
        runs = self.completeness.get(name, ())
        lacking = list(takewhile(lambda run: not run.filled and not run.released, runs))
        return lacking, runs[len(lacking) :]


def gives(records: Records | None, name: str) -> bool:
    return any(record.get(name) is not None for record in records or ())


def lacks(read: Read, name: str) -> bool:
    return bool(read.records) and not gives(read.records, name)


def value_of(records: Records | None, name: str) -> str | None:
    value = records[0].get(name) if records else None
    return value if isinstance(value, str) else None


def values_in(reads: Sequence[Read], name: str) -> Counter[str]:
    return Counter(value for read in reads if (value := value_of(read.records, name)))


def replaced_by(reads: Sequence[Read], name: str, value: str) -> int:
    """Count the different values that known documents had before they took this one."""
    before = {value_of(read.before, name) for read in reads if value_of(read.records, name) == value}
    return len(before - {None, value})


def days_to(read: Read, record: Mapping[str, Any], name: str) -> int | None:
    return (date.fromisoformat(record[name][:10]) - read.day).days if record.get(name) else None


def days_in(read: Read, records: Records | None, name: str) -> list[int]:
    return [days for record in records or () if (days := days_to(read, record, name)) is not None]


def shift_of(read: Read, name: str) -> int | None:
    """Return how far a date that was still to come has moved. A page may well be reused once it is past."""
    before, now = days_in(read, read.before, name), days_in(read, read.records, name)
    if not (before and now) or max(before) <= 0:
        return None
    return max(0, min(now) - max(before), min(before) - max(now))
