"""The capture stage: from kept bytes to a document's main content."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

from glaneur.acquire.addresses import base_of
from glaneur.acquire.response import Response
from glaneur.acquire.secrets import without_secrets
from glaneur.capture.content import Capture, Raw
from glaneur.capture.markup import binary_type
from glaneur.datasets.definition import REFRESH
from glaneur.errors import DocumentError
from glaneur.pipeline.job import Job
from glaneur.pipeline.job.outcomes import settled
from glaneur.pipeline.job.work_queue import Handle, work_through
from glaneur.pipeline.posters import same_poster, with_kept_poster
from glaneur.store.documents import Document
from glaneur.store.documents.moves import Move
from glaneur.store.fetches import Fetch, get_fetch, get_fetches
from glaneur.store.images import Scan, scans_among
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
        # OCR is slow, and the stage can tell when there is no need for it.
        if document.locator is not None or len(self._by_fetch) >= MOST_EARLY or binary_type(response.body):
            return
        try:
            raw = Raw(response.body, mask(response.url), response.content_type)
            capture = self._job.format_named(document.format).capture(raw)
            content = content_of(self._job, capture)
        except Exception as error:
            # The fetch went well, so `take` raises this in its own stage. Its frames would hold the bytes.
            error.__cause__ = error.__context__ = None
            self._by_fetch[fetch_id] = error.with_traceback(None)
        else:
            if len(content) <= LONGEST_EARLY and not capture.poster:
                self._by_fetch[fetch_id] = content

    def take(self, fetch_id: int) -> str | None:
        found = self._by_fetch.pop(fetch_id, None)
        if isinstance(found, Exception):
            raise found
        return found


def capture_documents(
    job: Job,
    early: EarlyCaptures | None = None,
    get_blob: Callable[[str], bytes] | None = None,
    latest_versions: bool = False,
) -> None:
    """Capture what was fetched. Only with `latest_versions` is an unchanged page read again by newer code."""
    # The entries of a feed share one blob.
    blob = get_blob or lru_cache(maxsize=1)(job.workspace.blobs.get)

    def capture(document: Document, fetch: Fetch, last: LatestReading | None, scan: Scan | None) -> Move:
        stands = last is not None and still_stands(job, document, last, latest_versions)
        if last and stands and fetch.fetched_at - last.fetched_at > REFRESH:
            stands = not job.dataset.runs_out(last.records, last.fetched_at)
        if last and stands and scan and same_scan(job, document, fetch, last, scan, blob):
            return unchanged(job, document, fetch, last)
        content = early.take(document.fetch_id) if early else None
        new = (
            new_capture(document, content)
            if content
            else capture_of(job, document, fetch, blob(fetch.sha256), may_ask=True)
        )
        changed = last is not None and last.content_hash != new["content_hash"]
        if last and stands and changed and may_differ_by_upgrade(job, document, last, new):
            changed = plain_hash(job, document, get_fetch(job.db, last.fetch_id), blob) != new["content_hash"]
        if last and stands and not changed:
            return unchanged(job, document, fetch, last)
        return Move("captured", counts={"changed": int(changed)}, capture=new)

    def prepare(batch: Sequence[Document]) -> Handle:
        latest = latest_readings(job.db, [document.id for document in batch])
        fetches = get_fetches(job.db, [document.fetch_id for document in batch])
        scans = scans_among(job.db, [one.capture_id for one in batch if one.locator is None])
        return lambda one: capture(one, fetches[one.fetch_id], latest.get(one.id), scans.get(one.capture_id))

    work_through(job, "fetched", prepare)


def unchanged(job: Job, document: Document, fetch: Fetch, last: LatestReading) -> Move:
    move = settled(job.dataset, document, last.records, last.discarded, last.discard_message, last.published)
    return replace(move, counts={**move.counts, "touched": int(fetch.sha256 != last.sha256)})


def same_scan(
    job: Job, document: Document, fetch: Fetch, last: LatestReading, scan: Scan, blob: Callable[[str], bytes]
) -> bool:
    """Say whether OCR would be given the very bytes behind the last reading, and add to the same words."""
    if scan.content_hash != last.content_hash:
        return False
    if not scan.poster:
        return fetch.sha256 == last.sha256
    if fetch.sha256 != last.sha256:
        before = plain_hash(job, document, get_fetch(job.db, last.fetch_id), blob)
        if not before or before != plain_hash(job, document, fetch, blob):
            return False
    return same_poster(job, document, scan.poster, scan.fetch_id)


def content_of(job: Job, capture: Capture) -> str:
    return without_secrets(capture.model_dump_json(), job.connector.secrets)


def capture_of(job: Job, document: Document, fetch: Fetch, body: bytes, may_ask: bool = False) -> NewCapture:
    """Capture kept bytes. A poster is asked for if `may_ask`, or if this very run fetched its page."""
    capture = plain_capture(job, document, fetch, body)
    capture = with_kept_poster(job, document, capture, may_ask or fetch.run_id == job.run.id)
    return new_capture(document, content_of(job, capture))


def plain_capture(job: Job, document: Document, fetch: Fetch, body: bytes) -> Capture:
    """Capture kept bytes, without the words of a poster."""
    address = fetch.final_url if document.locator is None else base_of(document.url)
    raw = Raw(body, address, fetch.headers.get("content-type"), document.locator)
    return job.format_named(document.format).capture(raw)


def plain_hash(job: Job, document: Document, fetch: Fetch, blob: Callable[[str], bytes]) -> str | None:
    """Return the hash of what today's code finds in one fetch of a page, or None if it fails."""
    try:
        capture = plain_capture(job, document, fetch, blob(fetch.sha256))
    except DocumentError:
        return None
    return new_capture(document, content_of(job, capture))["content_hash"]


def new_capture(document: Document, content: str) -> NewCapture:
    return NewCapture(
        document_id=document.id,
        fetch_id=document.fetch_id,
        locator=document.locator,
        content_hash=hashlib.sha256(content.encode()).hexdigest(),
        content=json.loads(content),
    )


def may_differ_by_upgrade(job: Job, document: Document, last: LatestReading, new: NewCapture) -> bool:
    """Say whether a capture may be new only because the code is."""
    # An entry comes here because it changed. What took OCR is kept, or each look would take it again.
    if document.locator is not None or new["content"].keys() & {"poster", "scanned"}:
        return False
    versions = job.format_named(document.format).versions
    return any(last.recipe.get(name) != version for name, version in versions.items())


def still_stands(job: Job, document: Document, last: LatestReading, latest_versions: bool) -> bool:
    """Say whether the last reading of the same content will do. An upgrade alone leaves it to a replay."""
    recipe = job.recipe(document.format)
    chosen = recipe.keys() - (() if latest_versions else job.format_named(document.format).versions.keys())
    same_recipe = all(last.recipe.get(name) == recipe[name] for name in chosen)
    return same_recipe and last.verdict in ("accepted", "pending")
