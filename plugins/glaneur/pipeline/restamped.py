"""Spares a page another reading when only the stamps in its addresses are new."""

import json
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any

from glaneur.acquire.response import Response
from glaneur.acquire.stamps import same_but_stamps
from glaneur.capture.content import Raw
from glaneur.capture.markup import binary_type
from glaneur.datasets.definition import REFRESH
from glaneur.errors import DocumentError
from glaneur.pipeline.job import Job
from glaneur.store.documents.addresses import last_capture
from glaneur.store.masking import mask


def fetch_to_keep(
    job: Job, document_id: int, format: str, response: Response, places: Collection[str]
) -> int | None:
    """Return the fetch that still stands for the page, as it would after "not modified"."""
    last = last_capture(job.db, document_id)
    if not last or datetime.now(UTC) - last["fetched_at"] >= REFRESH or "poster" in last["content"]:
        return None
    same = same_but_stamps(last["content"], content_of_answer(job, format, response), places)
    return int(last["fetch_id"]) if same else None


def content_of_answer(job: Job, format: str, response: Response) -> dict[str, Any] | None:
    """Return a page's capture as JSON, or None if it has none or would take OCR."""
    if binary_type(response.body):
        return None
    try:
        capture = job.format_named(format).capture(
            Raw(response.body, mask(response.url), response.content_type)
        )
    except DocumentError:
        return None
    return dict(json.loads(capture.model_dump_json()))
