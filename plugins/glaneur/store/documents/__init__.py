"""Documents: as a worker claims them, and in the states that no move gives them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from psycopg import sql

from glaneur.store import readings
from glaneur.store.claims import Worker
from glaneur.store.database import Db, one

State = Literal[
    "listed", "fetched", "captured", "submitted", "extracted", "published", "failed", "discarded", "gone"
]
MARK_PUBLISHED = """
    update documents set state = 'published' from {members} as mart
    where state = 'extracted' and documents.id = mart.document_id
        and not exists (
            select from live_readings where document_id = mart.document_id and id > mart.reading_id
                and document_id = any(array(select id from documents where state = 'extracted'))
        )
"""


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
    address: str | None
    """The canonical one under which it is listed, once that is no longer its key."""
    listed_url: str | None
    landing: str | None
    is_alias: bool

    @property
    def is_entry(self) -> bool:
        """Whether it is a feed's or a file's, whose values are stated. A list's item is read as a page is."""
        return self.locator is not None and self.format != "fragment"

    @property
    def link(self) -> str:
        """The address to ask. `url`, which is published, does not follow a stamp that changes each night."""
        return self.listed_url or self.url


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


def wake_submitted(db: Db, site: str | None, unless: str = "") -> None:
    """Send documents that wait for a batch back to be read, but for those that the SQL `unless` finds."""
    db.execute(
        f"""
        update documents set state = 'captured'
        where state = 'submitted' and awaits is not null and (site = %s) is not false
            {unless and f"and not exists ({unless})"}
        """,
        (site,),
    )


def mark_published(db: Db, members: sql.Identifier) -> None:
    """Mark the documents whose latest reading is in dbt's table of `members`."""
    db.execute(sql.SQL(MARK_PUBLISHED).format(members=members))


def delete_documents(db: Db, ids: Sequence[int]) -> None:
    """Delete them with their captures, readings and records."""
    db.execute("update documents set capture_id = null where id = any(%s)", (list(ids),))
    readings.delete_of_documents(db, ids)
    db.execute("delete from documents where id = any(%s)", (list(ids),))
