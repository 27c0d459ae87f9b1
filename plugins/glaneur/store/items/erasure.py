"""Erases the versions of items that a document went into, and tells the webhook."""

from collections.abc import Sequence

from psycopg.rows import DictRow

from glaneur.store import outbox
from glaneur.store.database import Db

VERSIONS = """
    select distinct item_id, version from item_versions, jsonb_array_elements(sources) as source
    where (source ->> 'site', source ->> 'key') in (
        select unnest(former_names || name), key from documents join sites on name = site
        where id = any(%(ids)s)
    )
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
    delete from item_versions where (item_id, version) in ({VERSIONS}) returning item_id, version
"""
END_ITEMS = """
    update items set version = version + 1, stated = false, hidden_by = null, parted_from = null
    where id = any(%s)
"""


def items_made_from(db: Db, document_ids: Sequence[int]) -> list[DictRow]:
    return db.execute(CURRENT, {"ids": list(document_ids)}).fetchall()


def erase_items(db: Db, document_ids: Sequence[int]) -> None:
    """Erase the versions. An item keeps its id, but with no current version it is in no export."""
    params, items = {"ids": list(document_ids)}, items_made_from(db, document_ids)
    outbox.delete_messages(
        db, [(row["item_id"], row["version"]) for row in db.execute(DELETE_VERSIONS, params)]
    )
    db.execute(
        "update items set digest = null, overridden = '{}' where id = any(%s)",
        ([item["id"] for item in items],),
    )
    ended = [item["id"] for item in items if not item["remade"]]
    db.execute(END_ITEMS, (ended,))
    outbox.announce_erased(db, ended)
    db.execute("delete from item_records where document_id = any(%(ids)s)", params)
