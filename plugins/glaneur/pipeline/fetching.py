"""The fetch stage, and the same work for images."""

import filetype

from glaneur.acquire.request import Request
from glaneur.errors import FetchError, TransientFetchError
from glaneur.pipeline.job import Job
from glaneur.store import documents, images
from glaneur.store.documents import Document


def fetch_documents(job: Job) -> None:
    def fetch(document: Document) -> None:
        job.run.count(visited=1)
        _, fetch_id = job.download(
            Request(document.url, render=job.connector.browser and document.format == "html"), "document"
        )
        with documents.moving(job.db, document, "fetched", fetch_id=fetch_id):
            pass

    job.work_through("listed", fetch)


def fetch_images(job: Job) -> None:
    """An image that fails is counted and logged. Its record stands without it."""
    total = images.count_waiting(job.db, job.run.site)
    for image in job.tracked(images.claim(job.worker, job.run.site), total):
        try:
            response, fetch_id = job.download(Request(image.url), "image")
            if not filetype.is_image(response.body):
                raise FetchError(f"{image.url} is not a picture (it came as {response.content_type}).")
        except FetchError as error:
            with job.db.transaction():
                images.fail(job.db, image, str(error), isinstance(error, TransientFetchError))
                job.run.count(images_failed=1)
                job.run.log("warning", f"Image not kept: {error}")
        else:
            with job.db.transaction():
                images.keep(job.db, image, fetch_id)
                job.run.count(images_fetched=1)
