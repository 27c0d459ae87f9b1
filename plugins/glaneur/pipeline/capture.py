"""The capture stage: from kept bytes to a document's main content."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

from glaneur.acquire.addresses import base_of
from glaneur.acquire.response import Response
from glaneur.acquire.secrets import without_secrets
from glaneur.capture.content import Raw
from glaneur.pipeline.job import Job
from glaneur.pipeline.job.outcomes import settled
from glaneur.pipeline.job.work_queue import Handle, work_through
from glaneur.store.documents import Document
from glaneur.store.documents.moves import Move
from glaneur.store.fetches import Fetch, get_fetches
from glaneur.store.masking import mask
from glaneur.store.readings import LatestReading, NewCapture, latest_readings

MOST_EARLY = 500
LONGEST_EARLY = 50_000


class EarlyCaptures:
    """Captures pages while their bytes are at hand, which spares the stage a read from S3 for each."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._by_fetch: dict[int, str | Exception] = {}

    def add(self, document: Document, response: Response, fetch_id: int) -> None:
        if document.locator is not None or len(self._by_fetch) >= MOST_EARLY:
            return
        try:
            content = content_of(
                self._job, document, Raw(response.body, mask(response.url), response.content_type)
            )
        except Exception as error:
            # The fetch went well, so `take` raises this in its own stage. Its frames would hold the bytes.
            error.__cause__ = error.__context__ = None
            self._by_fetch[fetch_id] = error.with_traceback(None)
        else:
            if len(content) <= LONGEST_EARLY:
                self._by_fetch[fetch_id] = content

    def take(self, fetch_id: int) -> str | None:
        found = self._by_fetch.pop(fetch_id, None)
        if isinstance(found, Exception):
            raise found
        return found


def capture_documents(
    job: Job, early: EarlyCaptures | None = None, get_blob: Callable[[str], bytes] | None = None
) -> None:
    # The entries of a feed share one blob.
    blob = get_blob or lru_cache(maxsize=1)(job.workspace.blobs.get)

    def capture(document: Document, fetch: Fetch, last: LatestReading | None) -> Move:
        content = early.take(document.fetch_id) if early else None
        new = (
            new_capture(document, content)
            if content
            else capture_of(job, document, fetch, blob(fetch.sha256))
        )
        changed = last is not None and last.content_hash != new["content_hash"]
        if last and not changed and still_stands(job, document, last):
            move = settled(
                job.dataset, document, last.records, last.discarded, last.discard_message, last.published
            )
            return replace(move, counts={**move.counts, "touched": int(fetch.sha256 != last.sha256)})
        return Move("captured", counts={"changed": int(changed)}, capture=new)

    def prepare(batch: Sequence[Document]) -> Handle:
        latest = latest_readings(job.db, [document.id for document in batch])
        fetches = get_fetches(job.db, [document.fetch_id for document in batch])
        return lambda document: capture(document, fetches[document.fetch_id], latest.get(document.id))

    work_through(job, "fetched", prepare)


def content_of(job: Job, document: Document, raw: Raw) -> str:
    return without_secrets(
        job.format_named(document.format).capture(raw).model_dump_json(), job.connector.secrets
    )


def capture_of(job: Job, document: Document, fetch: Fetch, body: bytes) -> NewCapture:
    address = fetch.final_url if document.locator is None else base_of(document.url)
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


def still_stands(job: Job, document: Document, last: LatestReading) -> bool:
    """Say whether reading the same content again could only give the same result."""
    same_recipe = last.recipe == job.recipe(document.format) | {"model": last.recipe["model"]}
    return same_recipe and last.verdict in ("accepted", "pending")
