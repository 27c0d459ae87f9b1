"""Gives the records of a new reading the parts of those that they are."""

from collections.abc import Sequence
from datetime import datetime

from glaneur.extract.parts import assign_parts, name_parts
from glaneur.extract.reading import carried_over
from glaneur.pipeline.job import Job
from glaneur.store.documents import Document
from glaneur.store.readings import LastRecords, NewRecord, published_parts


def with_parts(
    job: Job, document: Document, last: LastRecords | None, fetched_at: datetime, records: Sequence[NewRecord]
) -> list[NewRecord]:
    """Return the records under their parts. One that has taken place stays as it was."""
    keys, occurrences = [one["part_key"] for one in records], job.dataset.occurrences()
    if not (last and occurrences):
        known = {one["part_key"]: one["part"] for one in last.records} if last else {}
        return under(assign_parts(known, keys), records)
    before = last.records

    def is_over(record: NewRecord) -> bool:
        return occurrences.took_place(record["fields"], fetched_at)

    if not records:
        # A page may well say only that its event is over.
        stands = last.still_count and not last.is_same_content and all(map(is_over, before))
        return list({one["part"]: _carried(one) for one in reversed(before)}.values()) if stands else []
    published = published_parts(job.db, document.id, keys)
    own = {one["part"] for one in before}
    former = [one for part, one in published.items() if one and part not in own]
    old = [*before, *former]
    pairs = occurrences.pair(
        [(one["part"], one["fields"]) for one in before],
        [(one["part"], one["fields"]) for one in former],
        [one["fields"] for one in records],
        fetched_at,
    )
    # The same words read better, or an entry under its source's own id, need no likeness to be the same.
    if not pairs and len(own) == len(records) == 1:
        pairs = {0: 0} if last.is_same_content or (document.is_entry and not is_over(before[0])) else {}
    known = {keys[new]: old[was]["part"] for new, was in pairs.items()}
    found = under(name_parts(known, keys, {*own, *published}), records)
    for new, was in pairs.items() if not last.is_same_content else ():
        if is_over(old[was]) and is_over(found[new]) and old[was]["fields"] != found[new]["fields"]:
            found[new] = _carried(old[was])
    return found


def _carried(record: NewRecord) -> NewRecord:
    return record | {"evidence": carried_over(record["evidence"])}


def under(parts: Sequence[str], records: Sequence[NewRecord]) -> list[NewRecord]:
    return [record | {"part": part} for part, record in zip(parts, records, strict=True)]
