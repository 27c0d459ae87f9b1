"""Where a document comes to rest, and when it is next looked at."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from glaneur.datasets.definition import Dataset
from glaneur.errors import FetchError, MissingError, TransientFetchError, cause_of
from glaneur.extract.reading import Fields
from glaneur.messages import Message, Stored
from glaneur.store.documents import Document
from glaneur.store.documents.moves import Move
from glaneur.store.masking import as_json

NEXT_NIGHT = timedelta(hours=20)
LAST_RETRY = timedelta(days=30)
DISCARDED_LOOK = timedelta(days=7)
GONE_AFTER_MISSING = 2
NO_ERROR = {
    "failures": 0,
    "times_missing": 0,
    "failed_stage": None,
    "error_class": None,
    "error_message": None,
}


def settled(
    dataset: Dataset,
    document: Document,
    records: Sequence[Fields],
    discarded: str | None,
    discard_message: Stored | None,
    published: bool = False,
) -> Move:
    """Return the move of a document that has been read. If it was gone, it is back."""
    now = datetime.now(UTC)
    due = dataset.revisit(records, now)
    columns = {
        **NO_ERROR,
        "gone_at": None,
        "due_at": due,
        "urgency": urgency(dataset, records, now, due),
        "listed_until": dataset.listed_until(records, document.first_listed_at) if records else None,
    }
    counts = {"back": 1} if document.gone_at else {}
    if discarded is not None:
        # "Date to come" may yet be given one.
        columns["due_at"] = now + DISCARDED_LOOK
        reason = discard_message or as_json(Message("discarded", "{reason:translated}", reason=discarded))
        return Move("discarded", columns | {"discarded_reason": reason, "discarded_by": "extract"}, counts)
    return Move("published" if published and not document.gone_at else "extracted", columns, counts)


def urgency(dataset: Dataset, records: Sequence[Fields], now: datetime, due: datetime | None) -> str:
    """Return how a document's next look ranks, when a night's budget is short."""
    yesterday = (now - timedelta(days=1)).date().isoformat()
    if all((dataset.last_day(one) or yesterday) < yesterday for one in records):
        return "over"
    return "nightly" if due and due <= now + NEXT_NIGHT else "later"


def retry_delay(failures: int, transient: bool) -> timedelta:
    """Return the time until the next try: none for a passing failure, and ever longer for one that lasts."""
    lasting = failures - 3 if transient else failures
    return min(NEXT_NIGHT * (1 << min(lasting - 1, 10)), LAST_RETRY) if lasting > 0 else timedelta(0)


def failed(document: Document, stage: str, error: Exception, may_go: bool = True) -> Move:
    """Return the move of a document that failed. It is gone once it has been missing on two nights."""
    now, failures, message = datetime.now(UTC), document.failures + 1, cause_of(error)
    missing = isinstance(error, MissingError)
    columns = {
        "failures": failures,
        "times_missing": document.times_missing + missing,
        # A wrong page can come to light at a later stage, but only another fetch can mend it.
        "failed_stage": "fetch" if isinstance(error, FetchError) else stage,
        "error_class": type(error).__name__,
        "error_message": as_json(message),
        "due_at": now + retry_delay(failures, isinstance(error, TransientFetchError)),
    }
    if missing and (document.gone_at or (may_go and document.times_missing + 1 >= GONE_AFTER_MISSING)):
        return Move(
            "gone", columns | {"gone_at": document.gone_at or now}, {"gone": int(not document.gone_at)}
        )
    return Move("failed", columns, {"failed": 1}, warning=document_failed(document.url, error))


def document_failed(url: str, error: Exception) -> Message:
    kind = type(error).__name__
    return Message("document_failed", "{url}: {kind}: {cause}", url=url, kind=kind, cause=cause_of(error))
