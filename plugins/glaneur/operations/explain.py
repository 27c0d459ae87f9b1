"""Where each field of an item came from."""

from typing import Any

from glaneur.acquire.addresses import canonical, resolve
from glaneur.errors import InputError
from glaneur.messages import Message
from glaneur.store.blobs import blob_key
from glaneur.store.database import Db
from glaneur.store.documents.addresses import HAS_ADDRESS
from glaneur.store.items import ITS_RECORDS, SURVIVOR, as_item_id
from glaneur.store.masking import mask

DOCUMENTS = f"""
    select id, site, key, url, state, coalesce(error_message, discarded_reason) as reason, array(
        select jsonb_build_object('id', id, 'state', state, 'flags', flags) from screened_records
        where reading_id = (select id from current_readings where document_id = documents.id)
            and state <> 'passes' order by part
    ) as withheld
    from documents
    where {HAS_ADDRESS.format("array[%(given)s, %(canonical)s]")} and state <> 'proposed' order by id
"""
ITEMS = f"""
    select id, dataset, version, fields from published_items
    where id in {SURVIVOR}
        or id in (select item_id from item_records where document_id = any(%(documents)s))
    order by id
"""
RECORDS = f"""
    select site, key, documents.url, state, fetched_at, sha256, captures.locator,
        recipe, fields, evidence, flags
    {ITS_RECORDS}
"""


def explain(db: Db, wanted: str) -> dict[str, Any]:
    """Take an item's id, even one that was merged away, or a document's address or key."""
    item = as_item_id(wanted)
    params = {"given": wanted, "canonical": canonical(wanted) if resolve(wanted) else wanted}
    documents = [
        row | {"reason": row["reason"] and Message.load(row["reason"])}
        for row in db.execute(DOCUMENTS, params)
    ]
    items = db.execute(ITEMS, {"item": item, "documents": [row.pop("id") for row in documents]}).fetchall()
    if not items and not documents:
        raise InputError(
            f"No item or document is known as {mask(wanted)!r}. An export gives ids and addresses."
        )
    return {"documents": list(map(masked, documents)), "items": [explain_item(db, row) for row in items]}


def explain_item(db: Db, item: dict[str, Any]) -> dict[str, Any]:
    records = list(map(masked, db.execute(RECORDS, (item["id"],))))
    stated = {name for record in records for name in record["evidence"]}
    fields = {
        name: {
            "value": value,
            "evidence": [
                {"site": record["site"], "value": record["fields"].get(name), **record["evidence"][name]}
                for record in records
                if name in record["evidence"]
            ],
        }
        for name, value in item["fields"].items()
        if value is not None or name in stated
    }
    shown = ("site", "key", "url", "state", "fetched_at", "locator", "recipe", "flags")
    sources = [
        {name: record[name] for name in shown} | {"blob": blob_key(record["sha256"])} for record in records
    ]
    return item | {"fields": fields, "sources": sources}


def masked(row: dict[str, Any]) -> dict[str, Any]:
    return row | {"key": mask(row["key"]), "url": mask(row["url"])}
