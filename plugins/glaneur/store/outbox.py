"""The messages about a dataset's items that the receiver has not taken yet."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from psycopg.rows import DictRow, class_row
from psycopg.types.json import Jsonb

from glaneur.store.database import Db, one
from glaneur.store.exact import exactly
from glaneur.store.masking import mask

WAITING = "delivered_at is null and superseded_at is null and split_part(topic, '.', 1) = %(dataset)s"
ANNOUNCE_CHANGES = """
    insert into outbox (topic, key, payload)
    select dataset || '.' || kind, id::text,
        jsonb_strip_nulls(jsonb_build_object('id', id, 'version', version, 'merged_into', merged_into))
    from changes join items on id = item_id where id = any(array(select item_id from changes))
    order by kind = 'merged', id
"""
ANNOUNCE_ERASED = """
    insert into outbox (topic, key, payload)
    select dataset || case when merged_into is null then '.withdrawn' else '.merged' end, id::text,
        jsonb_build_object('id', id, 'version', version, 'merged_into', merged_into, 'erased', true)
    from items where id = any(%s) order by id
"""
# The receiver knows these items by their external id alone, so an earlier message would double them.
SUPERSEDE_UNADOPTED = """
    update outbox set superseded_at = now()
    from drafts join published_items as shown on shown.id = item_id
    where key = item_id::text and delivered_at is null and superseded_at is null and hidden_by is null
        and drafts.fields ? 'external_id' and not shown.fields ? 'external_id'

"""
RESEND = """
    with chosen as (
        select item_id as id, min(replay_documents.id) as rank
        from replay_documents join item_records using (document_id)
        where replay_id = %(replay)s group by item_id
    ),
    messages as (
        select id, version, rank, case
            when not stated and fields @> %(withdrawn)s then 'withdrawn'
            when fields @> %(cancelled)s then 'cancelled' else 'updated'
        end as kind
        from chosen join published_items using (id) where dataset = %(dataset)s
    ),
    sent as (
        insert into outbox (topic, key, payload)
        select %(dataset)s || '.' || kind, id::text, jsonb_build_object('id', id, 'version', version)
        from messages where %(really)s order by rank
    )
    select count(*) from messages
"""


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


def announce_changes(db: Db) -> None:
    """Add a message for each row of a commit's temporary table `changes`."""
    db.execute(ANNOUNCE_CHANGES)


def announce_erased(db: Db, items: Sequence[UUID]) -> None:
    db.execute(ANNOUNCE_ERASED, (list(items),))


def supersede_unadopted(db: Db) -> None:
    """Drop the waiting messages of the items to which a commit gives an external id."""
    db.execute(SUPERSEDE_UNADOPTED)


def resend(
    db: Db,
    replay: int,
    dataset: str,
    cancelled: Mapping[str, Any] | None,
    withdrawn: Mapping[str, Any],
    dry_run: bool,
) -> int:
    """Add a message for each item of the replay's documents, and return how many."""
    params = {"replay": replay, "dataset": dataset, "cancelled": Jsonb(cancelled), "really": not dry_run}
    return int(one(db, RESEND, params | {"withdrawn": Jsonb(withdrawn)})["count"])


def delete_messages(db: Db, versions: Sequence[tuple[UUID, int]]) -> None:
    db.execute(
        "delete from outbox using unnest(%s::uuid[], %s::int[]) as erased (item, version) "
        "where key = item::text and payload ->> 'version' = version::text",
        ([item for item, _ in versions], [version for _, version in versions]),
    )


def waiting_ids(db: Db, dataset: str) -> list[int]:
    """Return them oldest first. An item that was refused goes behind the others, with all its messages."""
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
    """Mark it, and drop the earlier ones about its item. Each holds the whole item, so none may follow."""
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
