"""The capture stage: from kept bytes to a document's main content."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from glaneur.acquire.response import Response
from glaneur.acquire.secrets import without_secrets
from glaneur.capture.content import Raw
from glaneur.pipeline.job import Job
from glaneur.pipeline.outcomes import settled
from glaneur.pipeline.work_queue import Handle, work_through
from glaneur.store.documents import Document
from glaneur.store.documents.moves import Move
from glaneur.store.fetches import Fetch, get_fetches
from glaneur.store.masking import mask
from glaneur.store.readings import LatestReading, NewCapture, latest_readings

MOST_EARLY = 500
LONGEST_EARLY = 50_000


def content_of(job: Job, document: Document, raw: Raw) -> str:
    return without_secrets(job.format_of(document).capture(raw).model_dump_json(), job.connector.secrets)


def capture_early(job: Job, document: Document, response: Response, fetch_id: int) -> None:
    """Spare the capture stage a read from S3. What fails here is left for that stage to report."""
    if document.locator is None and len(job.captured_early) < MOST_EARLY:
        with suppress(Exception):
            content = content_of(job, document, Raw(response.body, mask(response.url), response.content_type))
            if len(content) <= LONGEST_EARLY:
                job.captured_early[fetch_id] = content


def capture_of(job: Job, document: Document, fetch: Fetch, body: bytes) -> NewCapture:
    address = fetch.final_url if document.locator is None else document.url
    raw = Raw(body, address, fetch.headers.get("content-type"), document.locator)
    return new_capture(document, content_of(job, document, raw))


def new_capture(document: Document, content: str) -> NewCapture:
    return NewCapture(
        document_id=document.id,
        fetch_id=document.fetch_id,
        locator=document.locator,
        content_hash=hashlib.sha256(content.encode()).hexdigest(),
        content=json.loads(content),
    )


def capture_documents(job: Job) -> None:
    # The entries of a feed share one blob.
    blob = lru_cache(maxsize=1)(job.workspace.blobs.get)

    def capture(document: Document, fetch: Fetch, last: LatestReading | None) -> Move:
        early = job.captured_early.pop(document.fetch_id, None)
        new = new_capture(document, early) if early else capture_of(job, document, fetch, blob(fetch.sha256))
        changed = last is not None and last.content_hash != new["content_hash"]
        if last and not changed and still_stands(job, document, last):
            move = settled(job.dataset, document, last.records, last.discarded, last.published)
            return replace(move, counts={**move.counts, "touched": int(fetch.sha256 != last.sha256)})
        return Move("captured", counts={"changed": int(changed)}, capture=new)

    def prepare(batch: Sequence[Document]) -> Handle:
        latest = latest_readings(job.db, [document.id for document in batch])
        fetches = get_fetches(job.db, [document.fetch_id for document in batch])
        return lambda document: capture(document, fetches[document.fetch_id], latest.get(document.id))

    work_through(job, "fetched", prepare)


def still_stands(job: Job, document: Document, last: LatestReading) -> bool:
    """Say whether reading the same content again could only give the same result."""
    same_recipe = last.recipe == job.recipe(document) | {"model": last.recipe["model"]}
    return same_recipe and last.verdict in ("accepted", "pending")
