"""Documents, as a worker claims them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from glaneur.store.claims import Worker
from glaneur.store.database import Db, one

State = Literal[
    "listed", "fetched", "captured", "submitted", "extracted", "published", "failed", "discarded", "gone"
]


@dataclass(frozen=True)
class Document:
    id: int
    key: str
    url: str
    format: str
    fetch_id: int
    locator: str | None
    capture_id: int
    failures: int
    times_missing: int
    error_class: str | None
    gone_at: datetime | None
    first_listed_at: datetime
    claimed_by: int
    declared: Mapping[str, str]
    """The fields that the listing states."""


def claim(
    worker: Worker, site: str, state: State, retries: bool, after: int, most: int
) -> Sequence[Document]:
    condition = "site = %(site)s and state = %(state)s and (failures > 0) = %(retries)s"
    params = {"site": site, "state": state, "retries": retries}
    rows = worker.claim("documents", condition, params, after, most)
    return [Document(**{name: row[name] for name in Document.__annotations__}) for row in rows]


def count_in(db: Db, site: str, *states: State) -> int:
    query = "select count(*) from documents where site = %s and state = any(%s)"
    return int(one(db, query, (site, list(states)))["count"])


def holder_of(db: Db, site: str, landing: str, besides: int) -> str | None:
    """Return the address of another document whose redirects end at the same page."""
    row = db.execute(
        """
        select url from documents
        where (site, landing) = (%s, %s) and id <> %s and gone_at is null and not is_alias limit 1
        """,
        (site, landing, besides),
    ).fetchone()
    return str(row["url"]) if row else None
