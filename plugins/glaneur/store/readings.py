"""Captures, and the readings and records made from them. None of these rows ever changes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypedDict

from psycopg.types.json import Jsonb

from glaneur.store.database import Db

Json = Mapping[str, Any]

FIELD_VALUES = "jsonb_path_query_array(fields, '$.*')"
ADD_CAPTURES = """
    insert into captures (document_id, fetch_id, locator, content_hash, content)
    select document_id, fetch_id, locator, content_hash, content
    from jsonb_populate_recordset(null::captures, %s) returning id, document_id
"""
DELETE_READINGS = """
    with made as (select readings.id from readings join runs on runs.id = run_id where replay_id = %s),
    records as (delete from records where reading_id in (table made))
    delete from readings where id in (table made) returning capture_id
"""
DELETE_CAPTURES = """
    delete from captures where id = any(%s)
        and not exists (select from readings where capture_id = captures.id)
        and not exists (select from documents where capture_id = captures.id)
"""


class NewCapture(TypedDict):
    document_id: int
    fetch_id: int
    locator: str | None
    content_hash: str
    content: Json


class NewRecord(TypedDict):
    part: str
    part_key: str
    fields: Json
    evidence: Json
    flags: Sequence[str]
    waits: str | None
    """The rule by which it needs an approval."""


class NewReading(TypedDict):
    capture_id: int
    recipe: Json
    discarded: str | None
    discard_message: Json | None
    records: list[NewRecord]


@dataclass(frozen=True)
class LatestReading:
    content_hash: str
    fetch_id: int
    sha256: str
    fetched_at: datetime
    recipe: Json
    verdict: str
    discarded: str | None
    discard_message: Json | None
    published: bool
    records: list[Json]
    """Its own, and the earlier ones that stand in for those that wait."""


@dataclass(frozen=True)
class LastRecords:
    records: Sequence[NewRecord]
    """The published ones that stand in for those that wait come first, so that each finds its part again."""
    is_same_content: bool
    """Whether they were read from what the document says now."""
    still_count: bool = True
    """Whether any is published, or would be."""


def add_captures(db: Db, captures: Sequence[NewCapture]) -> dict[int, int]:
    """Return their ids by document."""
    return {row["document_id"]: row["id"] for row in db.execute(ADD_CAPTURES, (Jsonb(captures),))}


def capture_contents(db: Db, capture_ids: Sequence[int]) -> dict[int, Json]:
    rows = db.execute("select id, content from captures where id = any(%s)", (list(capture_ids),))
    return {row["id"]: row["content"] for row in rows}


def add_readings(db: Db, run_id: int, readings: Sequence[NewReading]) -> None:
    if readings:
        db.execute(
            """
            with given as (
                select * from jsonb_to_recordset(%s) as _ (
                    capture_id bigint, recipe jsonb, discarded text, discard_message jsonb, records jsonb
                )
            ),
            added as (
                insert into readings
                    (run_id, document_id, capture_id, fetch_id, recipe, discarded, discard_message)
                select %s, document_id, capture_id, fetch_id, recipe, discarded, discard_message
                from given join captures on captures.id = capture_id and captures.id = any(%s)
                returning id, capture_id
            )
            insert into records
            select added.id, record.* from added join given using (capture_id),
                jsonb_to_recordset(records) as record (
                    part text, part_key text, fields jsonb, evidence jsonb, flags jsonb, waits text
                )
            """,
            (Jsonb(readings), run_id, [reading["capture_id"] for reading in readings]),
        )


def latest_readings(db: Db, document_ids: Sequence[int]) -> dict[int, LatestReading]:
    rows = db.execute(
        """
        select wanted.id, latest.* from unnest(%s::bigint[]) as wanted (id), lateral (
            select content_hash, readings.fetch_id, sha256, fetches.fetched_at,
                recipe, verdict, discarded,
                (select discard_message from readings as own where own.id = readings.id),
                readings.id in (select reading_id from item_records where document_id = wanted.id)
                    as published,
                array(
                    select fields from records where reading_id = readings.id union all
                    select fields from usable_records
                    where reading_id = readings.id and stated_in <> reading_id
                ) as records
            from live_readings as readings
            join captures on captures.id = capture_id
            join fetches on fetches.id = readings.fetch_id
            where readings.document_id = wanted.id
            order by readings.fetch_id desc, readings.id desc limit 1
        ) as latest
        """,
        (list(document_ids),),
    )
    return {row.pop("id"): LatestReading(**row) for row in rows}


def known_parts(db: Db, document_ids: Sequence[int]) -> dict[int, LastRecords]:
    """Return the records of each document's last reading that has some, an accepted one if any."""
    rows = db.execute(
        """
        select documents.id,
            (select content_hash from captures where id = last.capture_id)
                = (select content_hash from captures where id = documents.capture_id) as is_same_content,
            gone_at is null and exists (select from usable_records where reading_id = last.id)
            and not exists (
                select from live_readings as later
                where later.document_id = documents.id and later.verdict = 'accepted'
                    and (later.fetch_id, later.id) > (last.fetch_id, last.id)
            ) as still_count,
            array(
                select to_jsonb(kept) - '{reading_id, stated_in, earlier_fetch_id}'::text[]
                    || '{"waits": null}'
                from usable_records as kept where reading_id = last.id and stated_in <> last.id
                union all select to_jsonb(records) - 'reading_id' from records where reading_id = last.id
            ) as records
        from documents, lateral (
            select id, fetch_id, capture_id from live_readings
            where document_id = documents.id and discarded is null
            order by verdict in ('accepted', 'pending') desc, fetch_id desc, id desc limit 1
        ) as last
        where documents.id = any(%s)
        """,
        (list(document_ids),),
    )
    return {row.pop("id"): LastRecords(**row) for row in rows}


def published_parts(db: Db, document_id: int, keys: Sequence[str]) -> dict[str, NewRecord | None]:
    """Return each part of a document that was ever published, with its last record if that has such a key."""
    rows = db.execute(
        """
        select part, (
            select to_jsonb(records) - 'reading_id' from records
            where (reading_id, part) = (own.reading_id, own.part) and part_key = any(%s)
        ) as record
        from item_records as own where document_id = %s order by part
        """,
        (list(keys), document_id),
    )
    return {row["part"]: row["record"] for row in rows}


def pages_titled(db: Db, site: str, title: str, besides: int) -> list[tuple[str, str]]:
    """Return the address and text of a few other pages of the site that last had this title."""
    rows = db.execute(
        """
        select url, coalesce(content ->> 'text', '') as text from (
            select url, capture_id from documents
            where site = %s and id <> %s and locator is null and gone_at is null and capture_id is not null
            order by capture_id desc limit 200
        ) as latest join captures on captures.id = capture_id
        where coalesce(content ->> 'title', '') = %s
        """,
        (site, besides, title),
    )
    return [(row["url"], row["text"]) for row in rows]


def delete_of_replay(db: Db, replay: int, with_captures: bool) -> None:
    captures = [row["capture_id"] for row in db.execute(DELETE_READINGS, (replay,))]
    if with_captures:
        db.execute(DELETE_CAPTURES, (captures,))


def delete_of_documents(db: Db, document_ids: Sequence[int]) -> None:
    for statement in (
        "delete from records where reading_id in (select id from readings where document_id = any(%s))",
        "delete from readings where document_id = any(%s)",
        "delete from captures where document_id = any(%s)",
    ):
        db.execute(statement, (list(document_ids),))


def drop_images(db: Db, images: Sequence[str]) -> None:
    """Write again the records that point to these marked images: a trigger then leaves the address out."""
    query = f"""
        with old as (delete from records where {FIELD_VALUES} ?| %s returning *) insert into records table old
    """
    db.execute(query, (list(images),))
