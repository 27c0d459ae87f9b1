"""The fetch stage: ask for each listed page or image, and keep the bytes before any row names them."""

import hashlib
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

import filetype

from glaneur.acquire.addresses import canonical, comparable
from glaneur.acquire.conditional import conditions
from glaneur.acquire.request import Request
from glaneur.acquire.response import Response
from glaneur.datasets.definition import REFRESH
from glaneur.errors import FetchError, MissingError, TransientFetchError, WaitError
from glaneur.messages import Message
from glaneur.pipeline.job import Job
from glaneur.pipeline.job.outcomes import NO_ERROR
from glaneur.pipeline.job.work_queue import work_through
from glaneur.store import documents, images, readings
from glaneur.store.documents import Document
from glaneur.store.documents.moves import Move
from glaneur.store.erasures import Kind, any_marked
from glaneur.store.fetches import Fetch, Purpose, add_fetch, get_fetch, listing_addresses
from glaneur.store.masking import as_json

ALIAS_CHECK = timedelta(days=7)


OnPage = Callable[[Document, Response, int], None]
"""Is shown each good answer for a document, and its fetch."""


class ForgottenError(MissingError):
    """A request ended at something that a person has erased."""


def fetch_documents(job: Job, on_page: OnPage | None = None) -> None:
    listings = set(map(comparable, listing_addresses(job.db, job.run.id)))

    def fetch(document: Document) -> Move:
        return fetch_document(job, document, listings, on_page=on_page)

    # Each is saved at once, so that a crash costs the site one request more, and no others.
    work_through(job, "listed", lambda batch: fetch, most=32, singly=True)


def fetch_document(
    job: Job, document: Document, listings: set[str], conditional: bool = True, on_page: OnPage | None = None
) -> Move:
    """Ask for one document. `listings` are the addresses to which a page that was taken down may lead."""
    render = job.connector.browser and document.format == "html"
    # A blob that could not be captured may be lost or damaged, so it is asked for whole.
    has_bytes = conditional and document.fetch_id and not render and document.error_class != "CaptureError"
    kept = get_fetch(job.db, document.fetch_id) if has_bytes else None
    # "Not modified" keeps the old fetch, whose clock would stop a series at its first horizon.
    headers = conditions(kept.headers) if kept and datetime.now(UTC) - kept.fetched_at < REFRESH else {}
    # A new poster may come under the old page and address, and is dated and found by its page's fetch.
    if headers and images.has_poster(job.db, document.capture_id):
        headers = {}
    try:
        response, fetch_id = ask(job, Request(document.url, headers=headers, render=render), "document")
    except ForgottenError as error:
        if readings.known_parts(job.db, [document.id]):
            raise
        erased = {"discarded_reason": as_json(error.message), "discarded_by": "fetch", "due_at": None}
        return Move("discarded", {**NO_ERROR, **erased}, {"discarded": 1})
    if headers and response.status == 304:
        return Move("fetched")
    move = landed(job, document, response.require_ok(), fetch_id, listings)
    if on_page and move.state == "fetched":
        on_page(document, response, fetch_id)
    return move


def landed(job: Job, document: Document, response: Response, fetch_id: int, listings: set[str]) -> Move:
    """Decide by where the redirects ended: at a page of its own, at another document's, or at none."""
    asked, landing = canonical(document.url), canonical(response.url)
    if landing != asked and (comparable(response.url) in listings or is_own_home(landing, document.url)):
        raise MissingError(
            Message("redirected_away", "{url} now leads to {target}.", url=document.url, target=response.url)
        )
    # A connector that gives its own keys has said itself which documents are distinct.
    if document.key != asked:
        return Move("fetched", {"fetch_id": fetch_id})
    columns = {"fetch_id": fetch_id, "landing": landing, "is_alias": False}
    holder = documents.holder_of(job.db, job.run.site, landing, besides=document.id)
    if holder is None:
        return Move("fetched", columns)
    if readings.known_parts(job.db, [document.id]):
        raise MissingError(
            Message(
                "redirected_to_another",
                "{url} now leads to the same page as {target}.",
                url=document.url,
                target=holder,
            )
        )
    same = Message("same_page", "It is the same page as {url}.", url=holder)
    reason = {"discarded_reason": as_json(same), "discarded_by": "fetch"}
    due = {"is_alias": True, "due_at": datetime.now(UTC) + ALIAS_CHECK}
    return Move("discarded", columns | NO_ERROR | reason | due, {"discarded": 1})


def is_own_home(landing: str, asked: str) -> bool:
    """Return whether a page led to its own site's home. Another's, such as a festival's, may be its own."""
    to, start = urlsplit(landing), urlsplit(asked)
    same_site = to.netloc.removeprefix("www.") == start.netloc.removeprefix("www.")
    return same_site and to[2:] == ("/", "", "") and bool(start.path.strip("/") or start.query)


def fetch_images(job: Job) -> None:
    """Fetch the images that records point to. One that fails is logged, and its record stands without it."""
    label, total = f"{job.run.site}: images", images.count_waiting(job.db, job.run.site)
    for done, image in enumerate(images.claim(job.worker, job.run.site)):
        job.progress(label, done, max(total, done + 1))
        try:
            fetch_id = download_picture(job, image.url)
        except WaitError:
            continue
        except ForgottenError as error:
            images.fail(job.db, image, error.message, False)
        except FetchError as error:
            with job.db.transaction():
                images.fail(job.db, image, error.message, isinstance(error, TransientFetchError))
                job.run.count(images_failed=1)
                job.run.log(
                    "warning", Message("image_failed", "Image not kept: {cause}", cause=error.message)
                )
        else:
            with job.db.transaction():
                images.keep(job.db, image, fetch_id)
                job.run.count(images_fetched=1)
    job.progress(label, total, total)


def download_picture(job: Job, url: str) -> int:
    """Keep a picture, and return its fetch."""
    response, fetch_id = download(job, Request(url), "image")
    if not filetype.is_image(response.body):
        raise FetchError(
            Message(
                "not_a_picture",
                "{url} is not a picture (it came as {type}).",
                url=url,
                type=response.content_type,
            )
        )
    return fetch_id


def ask(job: Job, request: Request, purpose: Purpose) -> tuple[Response, int]:
    """Send a request, and return the answer, whatever its status, with its fetch."""
    response = (job.render if request.render else job.transport.send)(request)
    return response, keep(job, response, purpose, job.workspace.blobs.put)


def download(job: Job, request: Request, purpose: Purpose) -> tuple[Response, int]:
    """Return a good answer and its fetch. An error page is kept too, before its error is raised."""
    response, fetch_id = ask(job, request, purpose)
    return response.require_ok(), fetch_id


def keep(job: Job, response: Response, purpose: Purpose, put_blob: Callable[[bytes], object]) -> int:
    """Keep the bytes, then write the fetch row. What was erased never comes back into the bucket."""
    request, sha256 = response.request, hashlib.sha256(response.body).hexdigest()
    kinds: tuple[Kind, ...] = ("blob", "image" if purpose == "image" else "page")
    addresses = () if purpose == "listing" else (request.url, response.url)
    if not any_marked(job.db, kinds, (sha256 if response.body else "", *map(canonical, addresses))):
        put_blob(response.body)
    # An erased listing is still read, since its entries have their own markers.
    elif purpose != "listing":
        raise ForgottenError(
            Message("forgotten", "It leads to something that was erased with `glaneur forget`.")
        )
    fetch = Fetch(
        run_id=job.run.id,
        purpose=purpose,
        method=request.method,
        url=request.url,
        request_sha256=None if request.body is None else hashlib.sha256(request.body).hexdigest(),
        request_key=request_key(request),
        final_url=response.url,
        status=response.status,
        headers=response.headers,
        size=len(response.body),
        sha256=sha256,
        fetched_at=response.fetched_at,
        latency_ms=response.latency_ms,
        connector_version=job.connector.version,
    )
    return add_fetch(job.db, fetch)


def request_key(request: Request) -> str:
    return hashlib.sha256(repr(request).encode()).hexdigest()
