"""The rows that a suite is given, and the values of the parameters that it may name."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial
from math import ceil
from typing import Any, get_args

from pydantic import AwareDatetime, BaseModel, NaiveDatetime

from glaneur.quality import bounds
from glaneur.quality.observations import (
    MOVED_DAYS,
    Observations,
    days_in,
    days_to,
    gives,
    lacks,
    replaced_by,
    shift_of,
    values_in,
)
from glaneur.store.completeness import documents_in, share_of
from glaneur.store.judged import Read

Parameters = Mapping[str, Callable[[], Any]]
"""Each is worked out only if the suite names it. None means that the site has no history for it yet."""


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[Mapping[str, Any]]
    reads: list[Read]
    """The reading that each row comes from."""
    parameters: Parameters


def documents_table(observed: Observations) -> Table:
    volume, reads = observed.volume, list(observed.reads)
    listed = set(volume.listed)
    rows: list[Mapping[str, Any]] = [
        {"listed": int(read.document_id in listed), "read": 1, "has_records": int(not read.is_empty)}
        for read in reads
    ]
    rows += [{"listed": 1, "read": 0, "has_records": 0}] * len(listed - {read.document_id for read in reads})
    share = bounds.lowest_share(
        usual_yield(observed),
        len(observed.usual),
        len(reads) + sum(read.is_empty for read in observed.held),
        sum(bool(read.before) and read.is_empty for read in observed.unaccepted),
        observed.unchanged,
    )
    parameters = {
        "fewest_listed": lambda: bounds.fewest_listed(volume.past_sizes, volume.upcoming, volume.lost_paging),
        "fewest_with_records": lambda: ceil(share * len(reads)),
    }
    return Table(["listed", "read", "has_records"], rows, reads, parameters)


def usual_yield(observed: Observations) -> float:
    return sum(not read.is_empty for read in observed.usual) / max(len(observed.usual), 1)


def records_table(observed: Observations, schema: type[BaseModel]) -> Table:
    dates = date_fields(schema)
    parameters: dict[str, Callable[[], Any]] = {
        "share_plausible": partial(half_if_alike, observed, dates, far_off, 0),
        "share_unmoved": partial(half_if_alike, observed, dates, moved, observed.unchanged),
    }
    for name in schema.model_fields:
        parameters[f"share_with_{name}"] = partial(share_with, observed, name)
        parameters[f"repeated_{name}"] = partial(repeated, observed, name)
    for name in dates:
        parameters[f"min_days_to_{name}"] = partial(end_of_range, observed, name, 0)
        parameters[f"max_days_to_{name}"] = partial(end_of_range, observed, name, 1)
    return Table(
        [*schema.model_fields, *(f"{kind}_{name}" for name in dates for kind in ("days_to", "shift_of"))],
        [row for read in observed.reads for row in rows_of(read, dates)],
        [read for read in observed.reads for _ in read.records],
        parameters,
    )


def rows_of(read: Read, dates: Collection[str]) -> Iterator[Mapping[str, Any]]:
    shifts = {f"shift_of_{name}": shift_of(read, name) for name in dates}
    for record in read.records:
        yield {**record, **shifts, **{f"days_to_{name}": days_to(read, record, name) for name in dates}}


def date_fields(schema: type[BaseModel]) -> list[str]:
    kinds = (date, datetime, AwareDatetime, NaiveDatetime)
    return [
        name
        for name, field in schema.model_fields.items()
        if any(kind in kinds for kind in get_args(field.annotation) or [field.annotation])
    ]


def share_with(observed: Observations, name: str) -> float:
    """Return the share of the records that must have the field."""
    lacking, usual = observed.history_of(name)
    documents = len(observed.with_records)
    share = bounds.lowest_share(
        share_of(usual),
        documents_in(usual),
        documents + documents_in(lacking) + sum(lacks(read, name) for read in observed.held),
        sum(lacks(read, name) and gives(read.before, name) for read in observed.unaccepted),
        observed.unchanged,
    )
    # One record from each of enough documents, so that a page of forty sittings does not outvote the others.
    return ceil(share * documents) / sum(len(read.records) for read in observed.reads)


def repeated(observed: Observations, name: str) -> list[str]:
    """Return the value that has taken over a field, if one has. A series of namesakes has not."""
    usual, vouched = (
        values_in(observed.usual, name),
        values_in([read for read in observed.usual if read.released], name),
    )
    varied = usual.total() >= bounds.ENOUGH and max(usual.values()) <= usual.total() / 2
    return [
        value
        for value, count in values_in(observed.unaccepted, name).most_common(1)
        if vouched[value] < bounds.CHANGED_ALIKE
        and (
            bounds.changed_alike(replaced_by(observed.unaccepted, name, value), observed.unchanged)
            or (
                varied and not usual[value] and count >= max(bounds.ENOUGH, 0.8 * len(observed.volume.listed))
            )
        )
    ]


def plausible_range(observed: Observations, name: str) -> tuple[int, int] | None:
    firsts = [(read, days[0]) for read in observed.usual if (days := days_in(read, read.records, name))]
    return bounds.plausible_days([day for _, day in firsts], [day for read, day in firsts if read.released])


def end_of_range(observed: Observations, name: str, end: int) -> int | None:
    return ends[end] if (ends := plausible_range(observed, name)) else None


def far_off(observed: Observations, name: str) -> int:
    """Count the documents with a date outside the plausible range, which they did not have before."""
    if not (ends := plausible_range(observed, name)):
        return 0
    days = (
        {*days_in(read, read.records, name)} - {*days_in(read, read.before, name)}
        for read in observed.unaccepted
    )
    return sum(any(not ends[0] <= day <= ends[1] for day in some) for some in days)


def moved(observed: Observations, name: str) -> int:
    """Count the documents whose date has moved by more than `MOVED_DAYS`."""
    return sum((shift_of(read, name) or 0) > MOVED_DAYS for read in observed.unaccepted)


def half_if_alike(
    observed: Observations, dates: Collection[str], count: Callable[[Observations, str], int], unchanged: int
) -> float:
    """Return the share of the rows that must pass: half if many dates went wrong alike, or else none."""
    return 0.5 if any(bounds.changed_alike(count(observed, name), unchanged) for name in dates) else 0
