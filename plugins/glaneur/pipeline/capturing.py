"""The capture stage: from kept bytes to a document's main content."""

import hashlib
from functools import lru_cache

from glaneur.capture.content import Raw
from glaneur.pipeline.job import Job
from glaneur.pipeline.settling import settled
from glaneur.store import documents, readings
from glaneur.store.documents import Document
from glaneur.store.fetches import get_fetch


def capture_documents(job: Job) -> None:
    # The entries of a feed share one blob.
    blob = lru_cache(maxsize=1)(job.workspace.blobs.get)

    def capture(document: Document) -> None:
        fetch = get_fetch(job.db, document.fetch_id)
        address = fetch.final_url if document.locator is None else document.url
        raw = Raw(blob(fetch.sha256), address, fetch.headers.get("content-type"), document.locator)
        content = job.format_of(document).capture(raw)
        content_hash = hashlib.sha256(content.model_dump_json().encode()).hexdigest()

        last = readings.latest_reading(job.db, document.id)
        same_content = last is not None and last.content_hash == content_hash
        if (
            last is not None
            and same_content
            and last.verdict in ("accepted", "pending")
            and last.recipe == job.recipe(document) | {"model": last.recipe["model"]}
        ):
            state, columns = settled(job, fetch.fetched_at, last.records, last.discarded, last.published)
            with documents.moving(job.db, document, state, **columns):
                return
        with documents.moving(job.db, document, "captured"):
            readings.add_capture(job.db, document, content_hash, content.model_dump(mode="json"))
            if last is not None and not same_content:
                job.run.count(changed=1)

    job.work_through("fetched", capture)
