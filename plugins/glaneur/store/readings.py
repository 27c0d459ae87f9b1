"""Captures, and the readings and records made from them. None of these rows ever changes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from psycopg.types.json import Jsonb

from glaneur.store.database import Db, one
from glaneur.store.documents import Document

Json = Mapping[str, Any]


class StoredRecord(NamedTuple):
    part: str
    part_key: str
    fields: Json
    evidence: Json


@dataclass(frozen=True)
class LatestReading:
    content_hash: str
    recipe: Json
    verdict: str
    discarded: str | None
    published: bool
    records: list[Json]


def add_capture(db: Db, document: Document, content_hash: str, content: Json) -> None:
    db.execute(
        """
        with capture as (
            insert into captures (document_id, fetch_id, locator, content_hash, content)
            values (%s, %s, %s, %s, %s) returning id, document_id
        )
        update documents set capture_id = capture.id from capture where documents.id = capture.document_id
        """,
        (document.id, document.fetch_id, document.locator, content_hash, Jsonb(content)),
    )


def capture_content(db: Db, capture_id: int) -> Json:
    return dict(one(db, "select content from captures where id = %s", (capture_id,))["content"])


def add_reading(
    db: Db, run_id: int, capture_id: int, recipe: Json, discarded: str | None, records: Iterable[StoredRecord]
) -> None:
    db.execute(
        """
        with reading as (
            insert into readings (run_id, document_id, capture_id, fetch_id, recipe, discarded)
            select %s, document_id, id, fetch_id, %s, %s from captures where id = %s
            returning id
        )
        insert into records
        select reading.id, record.* from reading,
            jsonb_to_recordset(%s) as record (part text, part_key text, fields jsonb, evidence jsonb)
        """,
        (run_id, Jsonb(recipe), discarded, capture_id, Jsonb([record._asdict() for record in records])),
    )


def latest_reading(db: Db, document_id: int) -> LatestReading | None:
    row = db.execute(
        """
        select content_hash, recipe, verdict, discarded,
            readings.id in (select reading_id from item_records where document_id = %(id)s) as published,
            array(select fields from records where reading_id = readings.id) as records
        from readings join captures on captures.id = capture_id join runs on runs.id = run_id
        where readings.document_id = %(id)s
        order by readings.fetch_id desc, readings.id desc limit 1
        """,
        {"id": document_id},
    ).fetchone()
    return LatestReading(**row) if row else None


def known_parts(db: Db, document_id: int) -> dict[str, str]:
    """Return part by part key, from the document's last reading that has records, an accepted one if any."""
    rows = db.execute(
        """
        select part_key, part from records where reading_id = (
            select readings.id from readings join runs on runs.id = run_id
            where document_id = %s and discarded is null
            order by verdict in ('accepted', 'pending') desc, fetch_id desc, readings.id desc limit 1
        )
        """,
        (document_id,),
    )
    return {row["part_key"]: row["part"] for row in rows}
