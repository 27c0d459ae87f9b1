"""Documents, and each way in which their state changes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from psycopg import Rollback

from glaneur.errors import TransientFetchError, first_line
from glaneur.store.claims import Worker
from glaneur.store.database import Db, one
from glaneur.store.masking import mask

State = Literal[
    "listed", "fetched", "captured", "submitted", "extracted", "published", "failed", "discarded", "gone"
]

FIRST_RETRY = timedelta(hours=20)
LAST_RETRY = timedelta(days=30)


@dataclass(frozen=True)
class Document:
    """A document that a worker has claimed."""

    id: int
    key: str
    url: str
    format: str
    fetch_id: int
    locator: str | None
    capture_id: int
    failures: int
    claimed_by: int


def claim(worker: Worker, site: str, state: State) -> Iterator[Document]:
    for row in worker.claims(
        "documents", "site = %(site)s and state = %(state)s", {"site": site, "state": state}
    ):
        yield Document(**{name: row[name] for name in Document.__annotations__})


def count_in(db: Db, site: str, *states: State) -> int:
    query = "select count(*) from documents where site = %s and state = any(%s)"
    return int(one(db, query, (site, list(states)))["count"])


@contextmanager
def moving(db: Db, document: Document, state: State, **columns: object) -> Iterator[None]:
    """Change the state and free the claim, in one transaction with whatever the block writes.

    All of it is dropped if a newer listing has taken the document back in the meantime.
    """
    cleared = dict.fromkeys(("claimed_by", "failed_stage", "error_class", "error_message"))
    cleared |= dict.fromkeys(("discarded_reason", "discarded_by"))
    values = cleared | columns | {"state": state}
    assignments = ", ".join(f"{name} = %({name})s" for name in values)
    with db.transaction():
        moved = db.execute(
            f"update documents set {assignments} where (id, claimed_by) = (%(id)s, %(worker)s)",
            values | {"id": document.id, "worker": document.claimed_by},
        ).rowcount
        yield
        if not moved:
            raise Rollback


def retry_delay(failures: int, transient: bool) -> timedelta:
    """A passing failure is tried on the next run. Any other, or one that lasts, ever more rarely."""
    if transient and failures <= 3:
        return timedelta(0)
    return min(FIRST_RETRY * (1 << min(failures - 1, 10)), LAST_RETRY)


def failure_columns(document: Document, stage: str, error: Exception) -> dict[str, object]:
    failures = document.failures + 1
    return {
        "failures": failures,
        "failed_stage": stage,
        "error_class": type(error).__name__,
        "error_message": mask(first_line(error)),
        "due_at": datetime.now(UTC) + retry_delay(failures, isinstance(error, TransientFetchError)),
    }


def reopen(db: Db, site: str, run_id: int, everything: bool) -> None:
    """Send back to work the documents that are due for another look, or else every known one."""
    db.execute(
        """
        update documents set due_at = null, state = case
            when state = 'failed' and failed_stage = 'extract' and not %(everything)s then 'captured'
            when locator is not null then 'fetched'
            else 'listed'
        end
        where site = %(site)s and state in ('extracted', 'published', 'failed', 'discarded')
            and (%(everything)s or due_at <= (select started_at from runs where id = %(run)s) and (
                -- A failure is tried again only while the site still lists the document.
                state <> 'failed' or id in (select unnest(document_ids) from listings where run_id = %(run)s)
            ))
        """,
        {"site": site, "run": run_id, "everything": everything},
    )
