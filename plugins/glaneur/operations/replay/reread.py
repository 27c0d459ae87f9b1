"""What a replay makes of one document. The stages' own functions do the work, and the document stays put."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from pydantic_core import to_jsonable_python

from glaneur.capture.content import Capture
from glaneur.errors import DocumentError, DoubtfulPageError, FetchError, UnreadableError, WaitError
from glaneur.extract.model import Model
from glaneur.extract.parts import assign_parts, inherited_parts
from glaneur.operations.replay.jobs import Jobs
from glaneur.pipeline.capture import capture_of
from glaneur.pipeline.extract import read_capture, reading_move, records_of
from glaneur.pipeline.fetch import fetch_document
from glaneur.pipeline.impostors import refuse_impostor
from glaneur.pipeline.job import OUTAGES, Job
from glaneur.pipeline.pairing import under, with_parts
from glaneur.store.database import one
from glaneur.store.documents import Document
from glaneur.store.documents.moves import CLEARED, Move
from glaneur.store.documents.replayed import SETTLED
from glaneur.store.fetches import Fetch, get_fetch
from glaneur.store.readings import LastRecords, NewCapture, NewReading, NewRecord, known_parts
from glaneur.store.replays.queue import Past, Result, Task
from glaneur.store.runs.of_replays import run_of

DOUBTED = (DoubtfulPageError.__name__, UnreadableError.__name__)
KEPT_CAPTURE = "select document_id, fetch_id, locator, content_hash, content from captures where id = %s"


@dataclass(frozen=True)
class Rereader:
    jobs: Jobs
    model: Model
    blob: Callable[[str], bytes]
    fetches: Mapping[int, Fetch]

    @property
    def stage(self) -> str:
        return self.jobs.replay.stage

    def __call__(self, task: Task) -> Result:
        job, document, past = self.jobs.of(task.row["site"]), task.document, task.past
        columns = {name: value for name, value in task.relisted.items() if name in SETTLED}
        if self.stage == "fetch" and document.locator is None:
            fetched = self._download(job, document)
            if fetched.state != "fetched":
                return Result(task, job.run, "unchanged")
            columns |= fetched.columns
            document = replace(document, fetch_id=columns["fetch_id"])
        try:
            return self._read(job, task, document, columns)
        except (*OUTAGES, WaitError):
            raise
        except Exception:
            if columns or not past or past.fetch_id == document.fetch_id:
                raise
        # The newest bytes may be a block page. Those behind the reading that stands can still be read better.
        earlier = replace(document, fetch_id=past.fetch_id, locator=past.locator, capture_id=past.capture_id)
        return replace(self._read(job, task, earlier, {}), columns={})

    def _download(self, job: Job, document: Document) -> Move:
        if reason := self.jobs.why_not_asked(job.run.site):
            raise FetchError(reason)
        return fetch_document(job, document, self.jobs.listings(job.run.site), conditional=False)

    def _fetch(self, fetch_id: int) -> Fetch:
        return self.fetches.get(fetch_id) or get_fetch(self.jobs.db, fetch_id)

    def _capture(self, job: Job, document: Document, past: Past | None) -> tuple[NewCapture, int | None]:
        """Return the capture to read, and its id if it is kept already."""
        if self.stage == "extract":
            kept = max(document.capture_id, past.capture_id) if past else document.capture_id
            return NewCapture(**one(job.db, KEPT_CAPTURE, (kept,))), kept  # type: ignore[typeddict-item]

        def of(fetch_id: int) -> NewCapture:
            fetch = self._fetch(fetch_id)
            return capture_of(job, replace(document, fetch_id=fetch_id), fetch, self.blob(fetch.sha256))

        # Content keeps the clock of the fetch that first brought it: "5 March" must not slip a year.
        capture = of(document.fetch_id)
        if past and past.content_hash == capture["content_hash"]:
            return capture | {"fetch_id": past.fetch_id}, past.capture_id
        if past and past.fetch_id != document.fetch_id and document.locator is None:
            with suppress(DocumentError):
                if (earlier := of(past.fetch_id))["content_hash"] == capture["content_hash"]:
                    return earlier, None
        return capture, None

    def _read(self, job: Job, task: Task, document: Document, columns: dict[str, Any]) -> Result:
        past = task.past
        capture, kept = self._capture(job, document, past)
        content = Capture.model_validate(capture["content"])
        as_fetched = replace(document, fetch_id=capture["fetch_id"])
        fetch = self._fetch(as_fetched.fetch_id)
        found, asked = read_capture(job, self.model, as_fetched, content, fetch)
        vetted = past is None or past.verdict == "accepted"
        same_bytes = past is not None and capture["fetch_id"] == past.fetch_id
        standing = past if past and past.records and vetted else None
        if standing:
            last: LastRecords | None = LastRecords([*standing.stand_ins, *standing.records], same_bytes)
        elif last := known_parts(job.db, [document.id]).get(document.id):
            last = replace(last, is_same_content=False)
        if not same_bytes:
            # Reading the same fetch twice is not the second look that a night would take.
            refuse_impostor(job, replace(document, error_class=None), content, found, last, fetch.fetched_at)
        records = records_of(job, found)
        if standing and (same_bytes or task.relisted):
            records = _with_inherited_parts(records, standing)
        else:
            records = with_parts(job, document, last, fetch.fetched_at, records)
        move = reading_move(job, replace(document, capture_id=kept or 0), found, records, asked)
        assert move.reading
        reading, until = move.reading, move.columns["listed_until"]
        if task.relisted.get("left_the_listing") and until and until > self.jobs.began:  # type: ignore[operator]
            return Result(task, job.run, "unchanged")
        if past and self.stage == "extract" and kept == past.capture_id and "capture" in past.recipe:
            reading["recipe"] = {**reading["recipe"], "capture": past.recipe["capture"]}
        resting = self._resting(task, move, columns | {"capture_id": kept})
        if past and vetted and kept == past.capture_id and _says_the_same(reading, past):
            if task.row["state"] in ("extracted", "published", "discarded") and not columns:
                resting = {}
            return Result(task, job.run, "unchanged", columns=resting)
        run = job.run
        if not vetted:
            run = run_of(job.db, self.jobs.replay.id, run.site, vets=True)
            run.describe(job.dataset.name, job.connector.version)
        return Result(
            task,
            run,
            "read",
            capture=None if kept else capture,
            reading=reading,
            columns=resting,
            images=move.images,
        )

    def _resting(self, task: Task, move: Move, columns: dict[str, Any]) -> dict[str, Any]:
        """Return the document's new columns, or none if it waits for work that this stage does not do."""
        row = task.row
        failed_at = row["failed_stage"] if row["state"] == "failed" else None
        needs_fetch = row["state"] == "listed" or (failed_at == "fetch" and row["error_class"] not in DOUBTED)
        needs_capture = row["state"] == "fetched" or failed_at == "capture"
        if (needs_fetch and "fetch_id" not in columns) or (needs_capture and self.stage == "extract"):
            return {}
        resting = {**CLEARED, **move.columns, **columns, "state": move.state}
        if self.stage != "fetch":
            # The site was not looked at, so the next look is not put off.
            resting["due_at"] = min(filter(None, (row["due_at"], resting["due_at"])), default=None)
        return {name: value for name, value in resting.items() if name in SETTLED}


def _with_inherited_parts(found: list[NewRecord], past: Past) -> list[NewRecord]:
    records, before = (sorted(one, key=lambda record: record["part_key"]) for one in (found, past.records))
    # A record that is read again as it was published is that one, not the doubtful one that came between.
    published = {record["part_key"]: record["part"] for record in past.stand_ins}
    known = inherited_parts(before, [record for record in records if record["part_key"] not in published])
    return under(assign_parts(known | published, [record["part_key"] for record in records]), records)


def _says_the_same(reading: NewReading, past: Past) -> bool:
    new, old = (
        {record["part"]: record for record in records} for records in (reading["records"], past.records)
    )
    same_recipe = (reading["recipe"], reading["discarded"]) == (past.recipe, past.discarded)
    return same_recipe and to_jsonable_python(new) == old
