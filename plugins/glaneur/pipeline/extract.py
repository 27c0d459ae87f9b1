"""The extract stage: from a capture to a reading, which stays pending until the run is checked."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from glaneur.acquire.addresses import resolve
from glaneur.capture.content import Capture
from glaneur.errors import DeferredError, ModelUnavailableError, ServiceError
from glaneur.extract.approval import needs_approval
from glaneur.extract.batches import batched_completion
from glaneur.extract.metering import SharedMeter
from glaneur.extract.model import Endpoint, Model
from glaneur.extract.parts import distinct_keys
from glaneur.extract.reading import Context, Reading
from glaneur.language import _
from glaneur.messages import Message, joined
from glaneur.pipeline.history import history_of
from glaneur.pipeline.impostors import refuse_impostor
from glaneur.pipeline.job import Job
from glaneur.pipeline.job.credentials import without_feed
from glaneur.pipeline.job.instalment import Instalment
from glaneur.pipeline.job.outcomes import settled
from glaneur.pipeline.job.work_queue import Handle, work_through
from glaneur.pipeline.pairing import with_parts
from glaneur.store.documents import Document
from glaneur.store.documents.moves import Move
from glaneur.store.fetches import Fetch, get_fetch
from glaneur.store.masking import as_json
from glaneur.store.readings import Json, LastRecords, NewReading, NewRecord, capture_contents, known_parts
from glaneur.store.replies import StoredReplies, asking_about


def extract_documents(
    job: Job, connect_model: Callable[[], Endpoint], instalment: Instalment | None = None
) -> None:
    outages: list[ServiceError] = []
    settings = job.workspace.settings
    fetch_of = lru_cache(maxsize=1)(partial(get_fetch, job.db))
    # A secret that cannot be looked up fails the step, and is no document's fault.
    _credentials = job.credentials

    def extract(document: Document, content: Json, last: LastRecords | None) -> Move | None:
        capture, fetch = Capture.model_validate(content), fetch_of(document.fetch_id)
        try:
            reading, asked = read_capture(job, model, document, capture, fetch)
        except DeferredError as deferred:
            return Move("submitted", {"awaits": str(deferred)})
        except ServiceError as error:
            # This one waits. Those that need no model can still be read.
            outages.append(error)
            return None
        refuse_impostor(job, document, capture, reading, last, fetch.fetched_at)
        records = with_parts(job, document, last, fetch.fetched_at, records_of(job, reading))
        return reading_move(job, document, reading, records, asked)

    def prepare(batch: Sequence[Document]) -> Handle:
        contents = capture_contents(job.db, [document.capture_id for document in batch])
        known = known_parts(job.db, [document.id for document in batch])
        return lambda document: extract(document, contents[document.capture_id], known.get(document.id))

    def enough() -> bool:
        # Without the model, those that need none are all read now, as no later instalment will be.
        return instalment is not None and not outages and instalment.is_over()

    if instalment:
        instalment.begin()
    batched = partial(batched_completion, job.db) if settings.batch_mode else None
    with Model(connect_model, StoredReplies(job.db), SharedMeter(job.db, settings), batched) as model:
        try:
            work_through(
                job,
                "captured",
                prepare,
                threads=settings.llm_concurrency if settings.llm_url else 1,
                enough=enough,
            )
        finally:
            if outages:
                raise ModelUnavailableError(
                    joined(
                        [
                            outages[0].message,
                            Message("documents_wait", "The documents wait for the next run."),
                        ]
                    )
                )


def read_capture(
    job: Job, model: Model, document: Document, capture: Capture, fetch: Fetch
) -> tuple[Reading, str | None]:
    """Return the reading, and the model's name if that mattered. The run is charged even if this fails."""
    declared = {**job.connector.declared, **document.declared}
    context = Context(
        fetch.fetched_at,
        job.connector.timezone,
        declared,
        job.dataset_settings,
        document.first_listed_at,
        history_of(job.db, document, job.dataset.period),
    )
    before, asked_before = model.usage, model.asker.consultations
    try:
        with asking_about(document.id):
            reading = job.credentials.taken_from(
                job.format_named(document.format).read(capture, context, model)
            )
    finally:
        spent = model.usage - before
        if spent.calls:
            job.run.count(model_calls=spent.calls, tokens=spent.input_tokens + spent.output_tokens)
    if document.is_entry and resolve(fetch.url):
        reading = without_feed(reading, fetch)
    return reading, model.name if model.asker.consultations > asked_before else None


def records_of(job: Job, reading: Reading) -> list[NewRecord]:
    """Return the records as they are stored, each with its key as its part."""
    dataset = job.dataset
    fields = [
        dataset.schema.model_validate(record.fields).model_dump(mode="json") for record in reading.records
    ]
    keys = distinct_keys([dataset.part(values) for values in fields])
    records = []
    for key, values, record in zip(keys, fields, reading.records, strict=True):
        waits, flags = needs_approval(record, job.workspace.settings.approve)
        records.append(
            NewRecord(
                part=key, part_key=key, fields=values, evidence=record.evidence, flags=flags, waits=waits
            )
        )
    return records


def reading_move(
    job: Job, document: Document, reading: Reading, records: list[NewRecord], model: str | None
) -> Move:
    dataset, fields = job.dataset, [record["fields"] for record in records]
    discarded = None if records else reading.discarded or _("It holds no record.")
    recipe = job.recipe(document.format) | {"model": model}
    pictures = {values[name] for values in fields for name in dataset.image_fields}
    message = as_json(reading.discard_message) if reading.discard_message and not records else None
    move = settled(dataset, document, fields, discarded, message)
    return replace(
        move,
        counts={**move.counts, "records": len(records), "discarded": int(not records)},
        reading=NewReading(
            capture_id=document.capture_id,
            recipe=recipe,
            discarded=discarded,
            discard_message=message,
            records=records,
        ),
        images=[url for url in pictures if url and resolve(url)],
    )
