"""The fetch stage, and the same work for images."""

from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

import filetype

from glaneur.acquire.addresses import canonical
from glaneur.acquire.conditional import conditions
from glaneur.acquire.request import Request
from glaneur.acquire.response import Response
from glaneur.errors import FetchError, MissingError, TransientFetchError, WaitError
from glaneur.messages import Message
from glaneur.operations.forget.guard import ForgottenError
from glaneur.pipeline.capture import capture_early
from glaneur.pipeline.job import Job
from glaneur.pipeline.outcomes import NO_ERROR
from glaneur.pipeline.work_queue import work_through
from glaneur.store import documents, images, readings
from glaneur.store.documents import Document
from glaneur.store.documents.moves import Move
from glaneur.store.fetches import get_fetch, listing_addresses
from glaneur.store.masking import as_json, mask

ALIAS_CHECK = timedelta(days=7)


def fetch_documents(job: Job) -> None:
    listings = {mask(canonical(url)) for url in listing_addresses(job.db, job.run.id)}

    def fetch(document: Document) -> Move:
        return fetch_document(job, document, listings, capture=True)

    # Each is saved at once, so that a crash costs the site one request more, and no others.
    work_through(job, "listed", lambda batch: fetch, most=32, singly=True)


def fetch_document(
    job: Job, document: Document, listings: set[str], conditional: bool = True, capture: bool = False
) -> Move:
    """`capture` says that the capture stage comes next in this job."""
    render = job.connector.browser and document.format == "html"
    # A blob that could not be captured may be lost or damaged, so it is asked for whole.
    comparable = conditional and document.fetch_id and not render and document.error_class != "CaptureError"
    headers = conditions(get_fetch(job.db, document.fetch_id).headers) if comparable else {}
    try:
        response, fetch_id = job.ask(Request(document.url, headers=headers, render=render), "document")
    except ForgottenError as error:
        if readings.known_parts(job.db, [document.id]):
            raise
        erased = {"discarded_reason": as_json(error.message), "discarded_by": "fetch", "due_at": None}
        return Move("discarded", {**NO_ERROR, **erased}, {"discarded": 1})
    if headers and response.status == 304:
        return Move("fetched")
    move = landed(job, document, response.require_ok(), fetch_id, listings)
    if capture and move.state == "fetched":
        capture_early(job, document, response, fetch_id)
    return move


def landed(job: Job, document: Document, response: Response, fetch_id: int, listings: set[str]) -> Move:
    """Decide by where the redirects ended: at a page of its own, at another document's, or at none."""
    asked, landing = canonical(document.url), canonical(response.url)
    if landing != asked and (mask(landing) in listings or is_own_home(landing, document.url)):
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
    """Another site's home page, such as a festival's, may well be the event's own."""
    to, start = urlsplit(landing), urlsplit(asked)
    same_site = to.netloc.removeprefix("www.") == start.netloc.removeprefix("www.")
    return same_site and to[2:] == ("/", "", "") and bool(start.path.strip("/") or start.query)


def fetch_images(job: Job) -> None:
    """An image that fails is counted and logged. Its record stands without it."""
    label, total = f"{job.run.site}: images", images.count_waiting(job.db, job.run.site)
    for done, image in enumerate(images.claim(job.worker, job.run.site)):
        job.progress(label, done, max(total, done + 1))
        try:
            response, fetch_id = job.download(Request(image.url), "image")
            if not filetype.is_image(response.body):
                raise FetchError(
                    Message(
                        "not_a_picture",
                        "{url} is not a picture (it came as {type}).",
                        url=image.url,
                        type=response.content_type,
                    )
                )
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
