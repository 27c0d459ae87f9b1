"""Erases the versions of items that a document went into, and tells the webhook."""

from collections.abc import Sequence

from psycopg.rows import DictRow

from glaneur.store.database import Db

VERSIONS = """
    select distinct item_id, version from item_versions, jsonb_array_elements(sources) as source
    where (source ->> 'site', source ->> 'key') in (select site, key from documents where id = any(%(ids)s))
"""
# An item that another source still states is published again from that source alone.
CURRENT = f"""
    select id, merged_into, published_items.fields ->> 'title' as title,
        published_items.id is not null as shown,
        published_items.id is not null and exists (
            select from item_records join current_records using (document_id, part)
            where item_id = items.id and document_id <> all(%(ids)s)
        ) as remade
    from items left join published_items using (id)
    where (id, items.version) in ({VERSIONS})
    order by id
"""
DELETE_VERSIONS = f"""
    with erased as (
        delete from item_versions where (item_id, version) in ({VERSIONS}) returning item_id, version
    )
    delete from outbox using erased where key = item_id::text and payload ->> 'version' = version::text
"""
ANNOUNCE = """
    with ended as (
        update items set version = version + 1, stated = false, hidden_by = null, parted_from = null
        where id = any(%s) returning *
    )
    insert into outbox (topic, key, payload)
    select dataset || case when merged_into is null then '.withdrawn' else '.merged' end, id::text,
        jsonb_build_object('id', id, 'version', version, 'merged_into', merged_into, 'erased', true)
    from ended order by id
"""
# What a person typed about a record may repeat it.
EMPTY_DECISIONS = """
    with dropped as (delete from decision_records where document_id = any(%(ids)s) returning decision_id)
    update decisions set value = null, was = null, reason = null, undone_at = coalesce(undone_at, now())
    where id in (select decision_id from dropped) and not exists (
        select from decision_records where decision_id = decisions.id and document_id <> all(%(ids)s)
    )
"""


def items_made_from(db: Db, document_ids: Sequence[int]) -> list[DictRow]:
    return db.execute(CURRENT, {"ids": list(document_ids)}).fetchall()


def erase_items(db: Db, document_ids: Sequence[int]) -> None:
    """An item keeps its id. With no row for its current version, it is in no export."""
    params, items = {"ids": list(document_ids)}, items_made_from(db, document_ids)
    db.execute(DELETE_VERSIONS, params)
    db.execute(
        "update items set digest = null, overridden = '{}' where id = any(%s)",
        ([item["id"] for item in items],),
    )
    db.execute(ANNOUNCE, ([item["id"] for item in items if not item["remade"]],))
    db.execute(EMPTY_DECISIONS, params)
    db.execute("delete from item_records where document_id = any(%(ids)s)", params)
