"""The extract stage: from a capture to a reading, which stays pending until the run is checked."""

from collections.abc import Callable

from glaneur.acquire.addresses import resolve
from glaneur.capture.content import Capture
from glaneur.errors import ModelUnavailableError, ServiceError
from glaneur.extract.model import Endpoint, Model
from glaneur.extract.reading import Context, Reading
from glaneur.pipeline.job import Job
from glaneur.pipeline.parts import assign_parts, distinct_keys
from glaneur.pipeline.settling import settled
from glaneur.store import documents, images, readings
from glaneur.store.documents import Document
from glaneur.store.fetches import get_fetch
from glaneur.store.readings import StoredRecord
from glaneur.store.replies import StoredReplies


def extract_documents(job: Job, connect_model: Callable[[], Endpoint]) -> None:
    outages: list[ServiceError] = []
    replies = StoredReplies(job.db)

    def extract(document: Document) -> None:
        fetched_at = get_fetch(job.db, document.fetch_id).fetched_at
        capture = Capture.model_validate(readings.capture_content(job.db, document.capture_id))
        context = Context(fetched_at, job.connector.timezone, job.connector.declared)
        before, asked_before = model.usage, replies.questions
        try:
            reading = job.format_of(document).read(capture, context, model)
        except ServiceError as error:
            # This one waits. Those that need no model can still be read.
            outages.append(error)
            return
        finally:
            spent = model.usage - before
            if spent.calls:
                job.run.count(model_calls=spent.calls, tokens=spent.input_tokens + spent.output_tokens)
        keep_reading(
            job, document, context, reading, model.name if replies.questions > asked_before else None
        )

    with Model(connect_model, replies) as model:
        try:
            job.work_through("captured", extract)
        finally:
            if outages:
                raise ModelUnavailableError(f"{outages[0]} The documents wait for the next run.")


def keep_reading(job: Job, document: Document, context: Context, reading: Reading, model: str | None) -> None:
    fields = [
        job.dataset.schema.model_validate(record.fields).model_dump(mode="json") for record in reading.records
    ]
    keys = distinct_keys([job.dataset.part(record) for record in fields])
    parts = assign_parts(readings.known_parts(job.db, document.id), keys)
    records = map(StoredRecord, parts, keys, fields, (record.evidence for record in reading.records))
    discarded = None if fields else reading.discarded or "It holds no record."
    pictures = {resolve(record[name] or "") for record in fields for name in job.dataset.image_fields}

    state, columns = settled(job, context.fetched_at, fields, discarded)
    with documents.moving(job.db, document, state, **columns):
        recipe = job.recipe(document) | {"model": model}
        readings.add_reading(job.db, job.run.id, document.capture_id, recipe, discarded, records)
        images.want_images(job.db, job.run.site, filter(None, pictures))
        job.run.count(records=len(fields), discarded=int(not fields))
