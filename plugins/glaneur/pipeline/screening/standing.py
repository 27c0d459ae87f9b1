"""What screening knows of a dataset, and where a document stands after each reading."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from glaneur.datasets.definition import Dataset
from glaneur.extract.reading import Fields
from glaneur.quality.parameters import date_fields
from glaneur.store.decisions import Answer
from glaneur.store.readings import NewRecord
from glaneur.store.screening import Screened, StandIn

Gist = tuple[str, ...]
"""A record's title and dates, each after its field's name."""


@dataclass(frozen=True)
class Rules:
    identity: tuple[str, ...]
    """The fields that an answer holds to: the title, then the dates."""
    cancelled: Fields
    last_day: Callable[[Fields], str | None]
    answers: Mapping[UUID, Answer]

    @classmethod
    def of(cls, dataset: Dataset, answers: Mapping[UUID, Answer]) -> "Rules":
        names = list(dataset.schema.model_fields)
        title = "title" if "title" in names else (*dataset.summary, *names)[0]
        return cls((title, *date_fields(dataset.schema)), dataset.cancelled or {}, dataset.last_day, answers)

    def gist(self, fields: Fields) -> Gist:
        return tuple(f"{name} {fields[name]}" for name in self.identity if fields.get(name) is not None)

    def cancels(self, record: NewRecord) -> bool:
        """Return whether the record says that it is cancelled, with no doubt of that."""
        doubted = set(map(field_of, record["flags"]))
        return bool(self.cancelled) and all(
            record["fields"].get(name) == value and name not in doubted
            for name, value in self.cancelled.items()
        )


@dataclass(frozen=True)
class Shown:
    """A record that counts, with any cancellation that has come since it was read."""

    stated_in: int
    record: NewRecord
    cancellation: Fields = field(default_factory=dict)
    evidence: Fields = field(default_factory=dict)
    stands_for: UUID | None = None

    @property
    def fields(self) -> Fields:
        return {**self.record["fields"], **self.cancellation}


@dataclass(frozen=True)
class Standing:
    """Where a document stands after a reading."""

    name: str
    shown: Mapping[str, Shown] = field(default_factory=dict)
    """By part."""
    ids: Mapping[tuple[str, Gist], UUID] = field(default_factory=dict)
    """Of the reading's records, by part and gist."""
    withheld: frozenset[UUID] = frozenset()
    asked: frozenset[UUID] = frozenset()
    """The ids that have needed an approval, in this reading or an earlier one."""
    screened: Sequence[Screened] = ()
    stand_ins: Sequence[StandIn] = ()


def field_of(flag: str) -> str:
    return flag.partition(":")[0]
