"""The messages about a dataset's items that the receiver has not taken yet."""

from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from psycopg.rows import DictRow, class_row

from glaneur.store.database import Db
from glaneur.store.exact import exactly
from glaneur.store.masking import mask

WAITING = "delivered_at is null and superseded_at is null and split_part(topic, '.', 1) = %(dataset)s"


class Change(NamedTuple):
    """One message for the webhook, with the version of the item that it tells of."""

    id: int
    message_id: UUID
    topic: str
    key: str
    created_at: datetime
    refusals: int
    payload: dict[str, Any]
    fields: dict[str, Any]
    sources: list[dict[str, str]]


def waiting_ids(db: Db, dataset: str) -> list[int]:
    """Oldest first, but an item that was refused goes behind the others, with all its messages in order."""
    query = f"select id from outbox where {WAITING} order by max(refusals) over (partition by key), id"
    return [row["id"] for row in db.execute(query, {"dataset": dataset})]


def read_change(db: Db, message: int) -> Change:
    """Return a message. One that tells of an erasure has no version, and holds nothing of the item."""
    query = """
        select id, message_id, topic, key, created_at, refusals, payload,
            coalesce(fields, '{}') as fields, coalesce(sources, '[]') as sources
        from outbox left join item_versions on (item_id, version) = (key::uuid, (payload ->> 'version')::int)
        where id = %s
    """
    (found,) = exactly(db.cursor(row_factory=class_row(Change))).execute(query, (message,)).fetchall()
    return found


def mark_delivered(db: Db, message: Change) -> None:
    """Each message holds the whole item, so an earlier one that was rejected must never follow it."""
    db.execute(
        """
        with taken as (update outbox set delivered_at = now(), error = null where id = %(id)s)
        update outbox set superseded_at = now()
        where key = %(key)s and id < %(id)s and delivered_at is null and superseded_at is null
        """,
        {"id": message.id, "key": message.key},
    )


def mark_refused(db: Db, message: Change, error: str) -> None:
    db.execute(
        "update outbox set refusals = refusals + 1, error = %s where id = %s", (mask(error), message.id)
    )


def refused_messages(db: Db, dataset: str) -> list[DictRow]:
    query = f"select key, topic, error from outbox where {WAITING} and error is not null order by id"
    return db.execute(query, {"dataset": dataset}).fetchall()
