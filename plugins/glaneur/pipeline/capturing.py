"""The capture stage: from kept bytes to a document's main content."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

from glaneur.acquire.secrets import without_secrets
from glaneur.capture.content import Raw
from glaneur.pipeline.job import Job
from glaneur.pipeline.settling import settled
from glaneur.pipeline.working import Handle, work_through
from glaneur.store.documents import Document
from glaneur.store.fetches import get_fetch
from glaneur.store.moves import Move
from glaneur.store.readings import LatestReading, NewCapture, latest_readings


def capture_documents(job: Job) -> None:
    # The entries of a feed share one fetch and its blob.
    fetch_of = lru_cache(maxsize=1)(partial(get_fetch, job.db))
    blob = lru_cache(maxsize=1)(job.workspace.blobs.get)

    def capture(document: Document, last: LatestReading | None) -> Move:
        fetch = fetch_of(document.fetch_id)
        address = fetch.final_url if document.locator is None else document.url
        raw = Raw(blob(fetch.sha256), address, fetch.headers.get("content-type"), document.locator)
        content = without_secrets(
            job.format_of(document).capture(raw).model_dump_json(), job.connector.secrets
        )
        content_hash = hashlib.sha256(content.encode()).hexdigest()
        if last and last.content_hash == content_hash and still_stands(job, document, last):
            move = settled(job.dataset, document, last.records, last.discarded, last.published)
            return replace(move, counts={**move.counts, "touched": int(fetch.sha256 != last.sha256)})
        new = NewCapture(
            document_id=document.id,
            fetch_id=document.fetch_id,
            locator=document.locator,
            content_hash=content_hash,
            content=json.loads(content),
        )
        return Move(
            "captured", counts={"changed": int(bool(last and last.content_hash != content_hash))}, capture=new
        )

    def prepare(batch: Sequence[Document]) -> Handle:
        latest = latest_readings(job.db, [document.id for document in batch])
        return lambda document: capture(document, latest.get(document.id))

    work_through(job, "fetched", prepare)


def still_stands(job: Job, document: Document, last: LatestReading) -> bool:
    """Say whether reading the same content again could only give the same result."""
    same_recipe = last.recipe == job.recipe(document) | {"model": last.recipe["model"]}
    return same_recipe and last.verdict in ("accepted", "pending")
