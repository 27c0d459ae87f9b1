"""A replay's queue of documents. What it makes of them stays aside until it is applied."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from psycopg.types.json import Jsonb
from pydantic_core import to_json

from glaneur.messages import Message
from glaneur.store import readings
from glaneur.store.claims import Worker
from glaneur.store.database import Db, one
from glaneur.store.documents import Document
from glaneur.store.documents.replayed import MARKS
from glaneur.store.masking import as_json
from glaneur.store.readings import Json, NewCapture, NewReading, NewRecord
from glaneur.store.runs import Run

PASTS = """
    select wanted.id, latest.* from unnest(%s::bigint[]) as wanted (id), lateral (
        select readings.id as reading_id, capture_id, readings.fetch_id, locator, content_hash, recipe,
            verdict, discarded,
            array(
                select to_jsonb(records) - 'reading_id' from records
                where reading_id = readings.id order by part_key
            ) as records,
            array(
                select to_jsonb(kept) || '{"waits": null}' from usable_records as kept
                where reading_id = readings.id and stated_in <> reading_id
                    and part not in (select part from records where reading_id = readings.id)
            ) as stand_ins
        from live_readings as readings join captures on captures.id = capture_id
        where readings.document_id = wanted.id order by readings.fetch_id desc, readings.id desc limit 1
    ) as latest
"""


@dataclass(frozen=True)
class Past:
    """A document's latest reading."""

    reading_id: int
    capture_id: int
    fetch_id: int
    locator: str | None
    content_hash: str
    recipe: Json
    verdict: str
    discarded: str | None
    records: list[NewRecord]
    stand_ins: list[NewRecord]
    """The published records that it lacks, and that stay while some of its own wait."""


@dataclass(frozen=True)
class Task:
    id: int
    row: Mapping[str, Any]
    """The document as it stands."""
    relisted: Mapping[str, Any]
    past: Past | None

    @property
    def document(self) -> Document:
        columns = {**self.row, **self.relisted}
        return Document(**{name: columns[name] for name in Document.__annotations__})


@dataclass(frozen=True)
class Result:
    task: Task
    run: Run
    outcome: Literal["read", "unchanged", "failed"]
    error: Message | None = None
    warning: Message | None = None
    capture: NewCapture | None = None
    reading: NewReading | None = None
    columns: Mapping[str, object] = field(default_factory=dict)
    """What applying sets on the document."""
    images: Sequence[str] = ()


def add_documents(db: Db, replay: int, selection: str, params: Mapping[str, Any]) -> None:
    """Queue the documents whose ids the SQL `selection` gives, in its order."""
    db.execute(
        f"insert into replay_documents (replay_id, document_id) select {replay:d}, id "
        f"from ({selection}) as _ on conflict do nothing",
        params,
    )


def leave_unread(db: Db, replay: int) -> None:
    db.execute("update replay_documents set outcome = 'unchanged' where replay_id = %s", (replay,))


def claim(worker: Worker, replay: int, after: int, most: int) -> tuple[list[Task], int]:
    """Return the next tasks, and the id to go on after."""
    db, waiting = worker.db, "replay_id = %(replay)s and outcome is null"
    claimed = worker.claim("replay_documents", waiting, {"replay": replay}, after, most)
    ids = [row["document_id"] for row in claimed]
    rows = {row["id"]: row for row in db.execute("select * from documents where id = any(%s)", (ids,))}
    pasts = {row.pop("id"): Past(**row) for row in db.execute(PASTS, (ids,))}
    tasks = [
        Task(row["id"], rows[row["document_id"]], row["relisted"], pasts.get(row["document_id"]))
        for row in claimed
        if row["document_id"] in rows
    ]
    return tasks, claimed[-1]["id"] if claimed else after


def count_waiting(db: Db, replay: int) -> int:
    query = "select count(*) from replay_documents where replay_id = %s and outcome is null"
    return int(one(db, query, (replay,))["count"])


def save(db: Db, results: Sequence[Result]) -> None:
    """Keep the results in one transaction. A document that has been forgotten meanwhile is left out."""
    with db.transaction():
        query = "select id from documents where id = any(%s) for key share"
        known = {row["id"] for row in db.execute(query, ([result.task.row["id"] for result in results],))}
        results = [result for result in results if result.task.row["id"] in known]
        captures = readings.add_captures(db, [result.capture for result in results if result.capture])
        made: dict[int, list[NewReading]] = defaultdict(list)
        counts: dict[int, Counter[str]] = defaultdict(Counter)
        rows = []
        for result in results:
            row, run = result.task.row, result.run
            new = {"capture_id": captures[row["id"]]} if result.capture else {}
            if result.reading:
                made[run.id].append(NewReading(**{**result.reading, **new}))  # type: ignore[typeddict-item]
                counts[run.id].update(records=len(result.reading["records"]), changed=len(new))
            if result.warning:
                counts[run.id].update(failed=1)
                run.log("warning", result.warning)
            applied = {name: row[name] for name in MARKS} | dict(result.columns) | new
            swap = {"applied": applied, "replaced": {name: row[name] for name in applied}}
            outcome = {
                "outcome": result.outcome,
                "run_id": run.id,
                "error": result.error and as_json(result.error),
            }
            rows.append(
                {"id": result.task.id, "images": result.images, **outcome, **(swap if result.columns else {})}
            )
        db.execute(
            """
            update replay_documents set (outcome, run_id, error, applied, replaced, images)
                = (new.outcome, new.run_id, new.error, new.applied, new.replaced, new.images)
            from jsonb_populate_recordset(null::replay_documents, %s) as new
            where replay_documents.id = any(%s) and replay_documents.id = new.id
            """,
            (Jsonb(rows, dumps=to_json), [result.task.id for result in results]),
        )
        for run_id, run in sorted({result.run.id: result.run for result in results}.items()):
            readings.add_readings(db, run_id, made[run_id])
            if counts[run_id]:
                run.count(**counts[run_id])
