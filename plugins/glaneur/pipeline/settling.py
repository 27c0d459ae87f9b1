"""Where a document comes to rest once it has been read."""

from collections.abc import Sequence
from datetime import datetime

from glaneur.extract.reading import Fields
from glaneur.pipeline.job import Job
from glaneur.store.documents import State


def settled(
    job: Job, fetched_at: datetime, records: Sequence[Fields], discarded: str | None, published: bool = False
) -> tuple[State, dict[str, object]]:
    """Return the document's state, and the columns that go with it."""
    columns: dict[str, object] = {"failures": 0, "due_at": job.dataset.revisit(records, fetched_at)}
    if discarded is not None:
        return "discarded", columns | {"discarded_reason": discarded, "discarded_by": "extract"}
    return "published" if published else "extracted", columns
