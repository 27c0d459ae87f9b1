"""Deletes the rows of documents and images, and finds the blobs that nothing else rests on."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from psycopg import sql

from glaneur.acquire.addresses import comparable
from glaneur.acquire.stamps import pattern
from glaneur.operations.forget.targets import Target
from glaneur.store import batches, datasets, documents, fetches, replies
from glaneur.store.database import Db
from glaneur.store.datasets import DBT_SCHEMA
from glaneur.store.fetches import RESTED_ON
from glaneur.store.masking import mask
from glaneur.store.readings import FIELD_VALUES
from glaneur.store.replays import relisted

OWN_PICTURES = f"""
    with pictures as materialized (
        select distinct url from images where url in (
            select jsonb_array_elements_text({FIELD_VALUES}) from records
            join readings on readings.id = reading_id where document_id = any(%(ids)s)
        )
        union
        select content ->> 'poster' from captures where document_id = any(%(ids)s) and content ? 'poster'
    )
    select url from pictures
    except
    select jsonb_array_elements_text({FIELD_VALUES}) from records join readings on readings.id = reading_id
    where document_id <> all(%(ids)s) and exists (table pictures) and {FIELD_VALUES} ?| array(table pictures)
    except
    select content ->> 'poster' from captures where document_id <> all(%(ids)s) and exists (table pictures)
"""


class Bytes(NamedTuple):
    erased: list[str]
    listings: list[str]
    """Those of the erased blobs whose fetch rows stay, as part of a run's trace."""
    shared: list[str]


def own_pictures(db: Db, document_ids: Sequence[int]) -> list[str]:
    return [row["url"] for row in db.execute(OWN_PICTURES, {"ids": list(document_ids)})]


def fetches_of(db: Db, target: Target, images: Collection[str]) -> list[int]:
    """Return the target's fetches. Error pages and unchanged looks are tied to it by their address alone."""
    links = [one for one in target.documents if one["locator"] is None]
    pages = {comparable(url) for one in links for url in one["addresses"]}
    stamped = {tuple(one["stamps"]) for one in links} - {()}
    patterns = {pattern(one["url"], one["stamps"]) for one in links if one["stamps"]}
    asked = db.cursor().stream(
        "select fetches.id, url from fetches join runs on runs.id = run_id "
        "where site = any(%s) and purpose = 'document'",
        ([one["site"] for one in target.documents],),
    )
    looks = [
        row["id"]
        for row in asked
        if comparable(row["url"]) in pages
        or any(pattern(row["url"], places) in patterns for places in stamped)
    ]
    rows = db.execute(
        """
        select fetch_id as id from documents where id = any(%(ids)s) and fetch_id is not null
        union select fetch_id from captures where document_id = any(%(ids)s)
        union select id from fetches where purpose = 'image' and url = any(%(images)s) or sha256 = %(blob)s
        """,
        {
            "ids": [one["id"] for one in target.documents],
            "images": list(map(mask, images)),
            "blob": target.blob,
        },
    )
    return [*looks, *(row["id"] for row in rows)]


def delete_documents(db: Db, document_ids: Sequence[int]) -> None:
    batches.delete_requests(db, replies.delete_replies(db, document_ids))
    documents.delete_documents(db, document_ids)
    relisted.delete_forgotten_links(db)


def delete_fetches(db: Db, fetch_ids: Sequence[int]) -> Bytes:
    """Delete the fetches, and sort their blobs. Call it once the documents and images are deleted."""
    query = "select distinct sha256 from fetches where id = any(%s)"
    hashes = [row["sha256"] for row in db.execute(query, (list(fetch_ids),))]
    fetches.delete_unused(db, fetch_ids)
    left = db.execute(
        f"""
        select sha256, bool_or(id = any(%s) and purpose = 'listing') as feed, count(used.fetch_id) > 0 as used
        from fetches left join ({RESTED_ON}) as used on used.fetch_id = id
        where sha256 = any(%s) group by sha256
        """,
        (list(fetch_ids), hashes),
    ).fetchall()
    listings = [row["sha256"] for row in left if row["feed"] and not row["used"]]
    erased = {*hashes} - {row["sha256"] for row in left} | {*listings}
    return Bytes(sorted(erased), listings, sorted(row["sha256"] for row in left if row["used"]))


def drop_dbt_tables(db: Db) -> None:
    """Drop them all, since a value spreads there to the venues and matches of other items."""
    query = "select schemaname, tablename from pg_tables where schemaname ^@ %s"
    for row in db.execute(query, (DBT_SCHEMA,)).fetchall():
        db.execute(sql.SQL("drop table if exists {} cascade").format(sql.Identifier(*row.values())))
    datasets.forget_builds(db, publish_again=True)
    datasets.new_edition(db)
