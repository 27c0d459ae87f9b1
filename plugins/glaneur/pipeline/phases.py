"""A run of one site, in the three phases that a command and a DAG both call."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from glaneur.acquire.site import Interval
from glaneur.errors import GlaneurError, first_line
from glaneur.extract.model import Endpoint
from glaneur.pipeline.capturing import capture_documents
from glaneur.pipeline.checking import check_run
from glaneur.pipeline.extracting import extract_documents
from glaneur.pipeline.fetching import fetch_documents, fetch_images
from glaneur.pipeline.job import Job, PartialError
from glaneur.pipeline.listing import list_documents
from glaneur.pipeline.stages import reaches
from glaneur.store import documents, images, verdicts
from glaneur.store.listings import listing_changed
from glaneur.store.runs import logger


@contextmanager
def step(job: Job, name: str) -> Iterator[None]:
    """Trace a step. Its failure is recorded and not raised, since later steps may have work of their own."""
    run = job.run
    run.begin_step(name)
    try:
        yield
    except PartialError as error:
        run.end_step("partial", str(error) or None)
    except GlaneurError as error:
        job.failures.append(error)
        run.end_step("failed", str(error))
    except Exception as error:
        if run.db.closed:
            raise
        job.failures.append(error)
        logger.exception("The %s step of %s crashed.", name, run.site)
        run.end_step("failed", f"The {name} step crashed: {type(error).__name__}: {first_line(error)}")
    else:
        run.end_step("success")


def has_work(job: Job) -> bool:
    site = job.run.site
    return (
        listing_changed(job.run)
        or documents.count_in(job.db, site, "listed", "fetched", "captured") > 0
        or verdicts.readings_wait(job.db, site)
        or images.count_waiting(job.db, site) > 0
    )


def collect(job: Job, interval: Interval, *, revisit: bool = False, until: str = "capture") -> bool:
    """List, fetch and capture. Return whether the other phases have anything to do."""
    with step(job, "list"):
        list_documents(job, interval, revisit)
    for name, stage in (("fetch", fetch_documents), ("capture", capture_documents)):
        if reaches(until, name):
            with step(job, name):
                stage(job)
    busy = has_work(job)
    if not busy and not job.run.summary().errors:
        job.run.log("info", "The listing is unchanged and nothing waits.")
        job.run.accept_as_quiet()
    return busy


def extract(job: Job, connect_model: Callable[[], Endpoint]) -> None:
    with step(job, "extract"):
        extract_documents(job, connect_model)


def check(job: Job) -> None:
    if not has_work(job):
        return
    with step(job, "images"):
        fetch_images(job)
    with step(job, "check"):
        check_run(job)
