"""Gets the poster that is a page's only content, and keeps it before it is read.

It is the first good answer for its address since the page was fetched, which is how a replay finds it.
"""

from glaneur.acquire.request import Request
from glaneur.acquire.secrets import without_secrets
from glaneur.capture.content import Capture
from glaneur.capture.poster import with_poster
from glaneur.errors import CaptureError, DocumentError, FetchError, TransientFetchError, WaitError
from glaneur.messages import Message
from glaneur.pipeline.fetch import ForgottenError, download_picture, request_key
from glaneur.pipeline.job import Job
from glaneur.pipeline.job.outcomes import document_failed
from glaneur.store import images
from glaneur.store.documents import Document
from glaneur.store.fetches import get_fetch


def with_kept_poster(job: Job, document: Document, capture: Capture, may_ask: bool) -> Capture:
    """Return the capture with its poster's words, or as it is if the page may stand alone."""

    def load(url: str) -> bytes:
        return job.workspace.blobs.get(_poster_hash(job, url, document.fetch_id, may_ask))

    try:
        return with_poster(capture, load)
    except ForgottenError:
        return capture
    except DocumentError as error:
        _fail_or_warn(job, document, error, warn=may_ask)
        return capture


def same_poster(job: Job, document: Document, url: str, earlier_fetch_id: int) -> bool:
    """Ask for a page's poster again, and say whether it adds nothing to that of an earlier fetch."""
    try:
        now = _poster_hash(job, url, document.fetch_id, may_ask=True)
    except ForgottenError:
        return False
    except DocumentError as error:
        _fail_or_warn(job, document, error, warn=True)
        return True
    return now == _kept(job, _request(job, url), earlier_fetch_id, before=document.fetch_id)


def _fail_or_warn(job: Job, document: Document, error: DocumentError, warn: bool) -> None:
    """Fail the page if the error may pass, or if its poster was read before, so that this reading stands.

    Else the page stands alone until its next look.
    """
    if isinstance(error, WaitError):
        raise error
    message = Message("poster_failed", "Its poster was not read: {cause}", cause=error.message)
    if isinstance(error, TransientFetchError):
        raise TransientFetchError(message) from error
    if images.rests_on_poster(job.db, document.id):
        # Never a MissingError, which would count the page itself as gone.
        raise (FetchError if isinstance(error, FetchError) else CaptureError)(message) from error
    if warn:
        job.run.log("warning", document_failed(document.url, CaptureError(message)))


def _request(job: Job, url: str) -> Request:
    return Request(without_secrets(url, job.connector.secrets))


def _kept(job: Job, request: Request, after: int, before: int | None = None) -> str | None:
    return images.first_kept(job.db, job.run.site, request.url, request_key(request), after, before)


def _poster_hash(job: Job, url: str, page_fetch_id: int, may_ask: bool) -> str:
    """Return the blob of the poster that goes with one fetch of its page."""
    request = _request(job, url)
    if kept := _kept(job, request, page_fetch_id):
        return kept
    if not may_ask:
        raise CaptureError(Message("poster_not_kept", "No copy is kept. A replay from `fetch` asks for one."))
    fetch_id = download_picture(job, request.url)
    with job.db.transaction():
        images.keep_poster(job.db, job.run.site, request.url, fetch_id)
        job.run.count(images_fetched=1)
    return get_fetch(job.db, fetch_id).sha256
