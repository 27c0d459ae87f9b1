"""What looks like the start of a fault, in a run that read too few documents to be held for it."""

from collections.abc import Collection, Iterator

from pydantic import BaseModel

from glaneur.pipeline.bounds import CHANGED_ALIKE, ENOUGH
from glaneur.pipeline.evidence import Evidence, gives, lacks, replaced_by, values_in
from glaneur.pipeline.parameters import date_fields, far_off, moved
from glaneur.store.completeness import documents_in, share_of


def doubts(evidence: Evidence, schema: type[BaseModel], named: Collection[str]) -> Iterator[str]:
    """`named` holds the parameters of the dataset's suite, which say what it cares about."""
    reads = evidence.with_records
    if evidence.unchanged >= len(evidence.reads) or len(evidence.usual) < ENOUGH:
        return
    if not reads and any(read.before for read in evidence.reads):
        yield "no document that was read gave a record"
    for name in schema.model_fields if reads else ():
        if f"share_with_{name}" in named and all(lacks(read, name) for read in reads):
            usual = evidence.history_of(name)[1]
            if any(gives(read.before, name) for read in reads) or (
                documents_in(usual) >= ENOUGH and share_of(usual) >= 0.9
            ):
                yield f"no document that was read gave `{name}`"
        if f"repeated_{name}" in named:
            for value, count in values_in(reads, name).most_common(1):
                if count > len(reads) / 2 and (count >= CHANGED_ALIKE or replaced_by(reads, name, value)):
                    yield f"the documents that were read have one new `{name}`"
    for name in date_fields(schema):
        if far_off(evidence, name) + moved(evidence, name) > len(reads) / 2:
            yield f"`{name}` is far from where it was"
