"""What looks like the start of a fault, in a run that read too few documents to be held for it."""

from collections.abc import Collection, Iterator

from pydantic import BaseModel

from glaneur.messages import Message
from glaneur.quality.bounds import CHANGED_ALIKE, ENOUGH
from glaneur.quality.observations import Observations, gives, lacks, replaced_by, values_in
from glaneur.quality.parameters import date_fields, far_off, moved
from glaneur.store.completeness import documents_in, share_of


def doubts(observed: Observations, schema: type[BaseModel], named: Collection[str]) -> Iterator[Message]:
    """Yield each sign. `named` holds the parameters of the dataset's suite, which say what it cares about."""
    reads = observed.with_records
    if observed.unchanged >= len(observed.reads) or len(observed.usual) < ENOUGH:
        return
    if all(read.is_empty for read in observed.reads) and any(read.before for read in observed.reads):
        yield Message("no_record_tonight", "no document that was read gave a record")
    for name in schema.model_fields if reads else ():
        if f"share_with_{name}" in named and all(lacks(read, name) for read in reads):
            usual = observed.history_of(name)[1]
            if any(gives(read.before, name) for read in reads) or (
                documents_in(usual) >= ENOUGH and share_of(usual) >= 0.9
            ):
                yield Message("no_field_tonight", "no document that was read gave `{field}`", field=name)
        if f"repeated_{name}" in named:
            for value, count in values_in(reads, name).most_common(1):
                is_new = values_in(observed.usual, name)[value] <= len(observed.usual) / 2
                if (
                    is_new
                    and count > len(reads) / 2
                    and (count >= CHANGED_ALIKE or replaced_by(reads, name, value))
                ):
                    yield Message(
                        "one_new_value", "the documents that were read have one new `{field}`", field=name
                    )
    for name in date_fields(schema):
        if far_off(observed, name) + moved(observed, name) > len(reads) / 2:
            yield Message("far_from_before", "`{field}` is far from where it was", field=name)
