"""A run of one site, in the three phases that a command and a DAG both call."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from glaneur.acquire.site import Interval
from glaneur.errors import GlaneurError, WaitError, message_of
from glaneur.extract.model import Endpoint
from glaneur.messages import Message
from glaneur.pipeline.capture import capture_documents
from glaneur.pipeline.check import check_run
from glaneur.pipeline.extract import extract_documents
from glaneur.pipeline.fetch import fetch_documents, fetch_images
from glaneur.pipeline.job import Job, PartialError
from glaneur.pipeline.list import list_documents
from glaneur.pipeline.stages import reaches
from glaneur.quality.run_incidents import clear_steps, fail_step
from glaneur.store import batches, documents, images, sites
from glaneur.store.documents import absences, revisits
from glaneur.store.listings import accept_window, has_listing, verdict_on_same_listing
from glaneur.store.runs import logger, verdicts


@contextmanager
def step(job: Job, name: str) -> Iterator[None]:
    """Trace a step. Its failure is recorded and not raised, since later steps may have work of their own."""
    run = job.run
    run.begin_step(name)
    try:
        yield
    except PartialError as error:
        run.end_step("partial", error.message)
    except WaitError as error:
        job.waits.append(error.until)
        run.end_step("partial", error.message)
    except GlaneurError as error:
        job.failures.append(error)
        fail_step(run, error)
    except Exception as error:
        if run.db.closed:
            raise
        job.failures.append(error)
        logger.exception("The %s step of %s crashed.", name, run.site)
        run.end_step(
            "failed",
            Message(
                "step_crashed",
                "The {step:translated} step crashed: {cause}",
                step=name,
                cause=message_of(error),
            ),
        )
    else:
        run.end_step("success")


def has_work(job: Job) -> bool:
    site, counters = job.run.site, job.run.summary().counters
    as_before = verdict_on_same_listing(job.run)
    return (
        (as_before is None and has_listing(job.run) and not job.connector.by_date)
        or documents.count_in(job.db, site, "fetched", "captured") > 0
        or verdicts.readings_wait(job.db, site)
        or images.count_waiting(job.db, site) > 0
        or counters["gone"] + counters["back"] > 0
        or (as_before == "accepted" and absences.absences_wait(job.run))
    )


def collect(job: Job, interval: Interval, *, revisit: bool = False, until: str = "capture") -> bool:
    """List, fetch and capture. Return whether the other phases have anything to do."""
    imported = sites.site_state(job.db, job.run.site).imported
    # A task that comes back after a wait has its listing already.
    if not imported and not has_listing(job.run, whole=True):
        with step(job, "list"):
            list_documents(job, interval)
    # If the site gave no listing, its pages would only fail in turn.
    reachable = imported or has_listing(job.run)
    if reachable and job.run.kind == "backfill":
        revisits.reopen_listed(job.run, everything=revisit)
    elif reachable and revisit:
        revisits.reopen_all(job.run)
    elif reachable:
        revisits.reopen_due(job.run, job.workspace.settings.revisits_per_night)
    if reachable and reaches(until, "fetch"):
        with step(job, "fetch"):
            fetch_documents(job)
    if reaches(until, "capture"):
        with step(job, "capture"):
            capture_documents(job)
    batches.wake_documents(job.db, job.run.site, everything=not job.workspace.settings.batch_mode)
    busy = has_work(job)
    if not busy and not job.waits and not job.failures:
        pass_quietly(job)
    return busy


def pass_quietly(job: Job) -> None:
    if job.connector.by_date and has_listing(job.run):
        job.run.log("info", Message("quiet_days", "These days hold nothing new, and nothing waits."))
        accept_window(job.run)
    elif verdict_on_same_listing(job.run):
        job.run.log("info", Message("quiet_night", "The listing is unchanged and nothing waits."))
        job.run.judge_as_before()
    else:
        return
    clear_steps(job.run, "extract", "images", "check")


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
