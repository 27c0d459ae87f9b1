"""The list stage: run the connector, and make a document of each thing that it finds."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from glaneur.acquire.addresses import canonical
from glaneur.acquire.discovery import connector_file, describe_failure
from glaneur.acquire.intervals import Interval
from glaneur.acquire.secrets import without_secrets
from glaneur.acquire.symptoms import describe_page
from glaneur.capture.content import Raw
from glaneur.errors import (
    CaptureError,
    ConnectorError,
    DoubtfulPageError,
    FetchError,
    FrozenError,
    TransientFetchError,
    WaitError,
)
from glaneur.messages import Message, joined
from glaneur.pipeline.job import OUTAGES, Job, PartialError
from glaneur.pipeline.navigating import navigate
from glaneur.pipeline.windows import plan_windows
from glaneur.quality.diagnosis import Look, Past, diagnose, look_at
from glaneur.quality.onset import listing_change
from glaneur.store import fetches, history, sites, windows
from glaneur.store.listings import Coverage, Listed, keep_listing, name_origins

MAX_DOCUMENTS = 2_000_000
SECOND_LOOK = timedelta(hours=1)


def list_documents(job: Job, interval: Interval) -> None:
    (list_past if job.run.kind == "backfill" else list_present)(job, interval)


def list_present(job: Job, interval: Interval) -> None:
    """For a frozen site this is the probe: it stops at the first page, unless the site is well again."""
    db, site = job.db, job.run.site
    state = sites.site_state(db, site)
    if state.frozen_version not in (None, job.connector.version):
        sites.thaw(db, site)
        state = sites.site_state(db, site)
    found, whole, failure = explore(job, plan_windows(job, interval) if job.connector.by_date else [interval])
    if failure and not (found or whole) and not isinstance(failure, WaitError):
        judge_failure(job, failure, doubted=state.doubts > 0 or state.frozen_version is not None)
        failure = None
    if found or whole or not failure:
        if state.doubts or state.frozen_version:
            sites.thaw(db, site)
        keep(job, found, whole, failure)
    if isinstance(failure, WaitError):
        raise failure
    if failure:
        raise PartialError(describe(job, failure)) from failure


def list_past(job: Job, interval: Interval) -> None:
    """Old days say nothing of the site's health. No night makes up for them, so a part is a failure."""
    found, whole, failure = explore(job, plan_windows(job, interval))
    if found or whole or not failure:
        keep(job, found, whole, failure)
    if isinstance(failure, WaitError):
        raise failure
    if failure:
        kind = TransientFetchError if isinstance(failure, TransientFetchError) else ConnectorError
        raise kind(describe(job, failure)) from failure


def keep(job: Job, found: Sequence[Listed], whole: Sequence[Interval], failure: BaseException | None) -> None:
    coverage: Coverage = "partial" if failure else "window" if job.connector.by_date else "complete"
    with job.db.transaction():
        keep_listing(job.run, found, coverage)
        windows.note_listed(job.run, whole)
    told = [window.told_in(job.connector.zone) for window in whole if job.connector.by_date]
    days = [Message("days", "{first} to {last}", first=one.first_day, last=one.last_day) for one in told]
    extent = [Message("coverage", "{coverage:translated}", coverage=coverage), *days]
    job.run.log(
        "info", Message("listed", "Listed {count} documents ({extent}).", count=len(found), extent=extent)
    )


def explore(
    job: Job, intervals: Sequence[Interval]
) -> tuple[list[Listed], list[Interval], BaseException | None]:
    """Return what the connector found, the intervals that it listed whole, and what stopped it, if any."""
    found: dict[str, Listed] = {}
    whole: list[Interval] = []
    failure: BaseException | None = None
    remembered, job.transport.named = job.transport.named, set()
    job.kept_pages.update(fetches.resume_listing(job.db, job.run.site, job.connector.version))
    try:
        for interval in intervals:
            gather(job, interval, found)
            whole.append(interval)
    except OUTAGES:
        raise
    except (Exception, SystemExit) as error:
        failure = error
        job.transport.named |= remembered
    if not isinstance(failure, WaitError):
        fetches.end_listing(job.db, job.run.site)
    name_origins(job.db, job.run.site, job.transport.named)
    return list(found.values()), whole, failure


def gather(job: Job, interval: Interval, found: dict[str, Listed]) -> None:
    for listed in navigate(job, interval):
        if len(found) >= MAX_DOCUMENTS:
            raise ConnectorError(
                Message(
                    "listing_too_long",
                    "The listing goes on past the limit of {limit:,} documents.",
                    limit=MAX_DOCUMENTS,
                )
            )
        if secrets := job.connector.secrets:
            listed = listed._replace(
                key=without_secrets(listed.key, secrets), url=without_secrets(listed.url, secrets)
            )
        found.setdefault(listed.key, listed)


def judge_failure(job: Job, failure: BaseException, doubted: bool) -> None:
    """Return only if the site really has nothing to list."""
    site, page = job.run.site, last_page(job, job.run.id)
    diagnosis = diagnose(failure, page, past_of(job))
    if diagnosis == "empty":
        job.run.log("info", Message("all_over", "The page is as before, and all that it listed is over."))
        return
    cause = describe(job, failure)
    if diagnosis == "transient":
        raise TransientFetchError(cause) from failure
    if page and page.symptom and not isinstance(failure, FetchError):
        cause = joined([cause, describe_page(page.symptom)])
    if diagnosis == "ambiguous" and not doubted:
        sites.add_doubt(job.db, site)
        job.waits.append(datetime.now(UTC) + SECOND_LOOK)
        again = Message("second_look", "It will be read again before anything is concluded.")
        raise DoubtfulPageError(joined([cause, again])) from failure
    frozen = Message(
        "frozen",
        "The site is frozen, and probed once a day. "
        "Mend the connector and raise its version, or run `glaneur thaw {site}`.",
        site=site,
    )
    sites.freeze(job.db, site, job.connector.version, joined([cause, frozen, *listing_change(job.db, site)]))
    raise FrozenError(joined([cause, frozen])) from failure


def describe(job: Job, failure: BaseException) -> Message:
    return describe_failure(failure, connector_file(job.workspace.settings.connectors, job.run.site))


def last_page(job: Job, run_id: int) -> Look | None:
    fetch = fetches.last_listing_page(job.db, run_id)
    try:
        body = job.workspace.blobs.get(fetch.sha256) if fetch else None
    except CaptureError:
        return None
    return (
        look_at(Raw(body, fetch.final_url, fetch.headers.get("content-type")))
        if fetch and body is not None
        else None
    )


def past_of(job: Job) -> Past | None:
    last = history.last_good_listing(job.run)
    page = last and last_page(job, last.run_id)
    return Past(page, frozenset(map(canonical, last.urls)), last.still_expected) if last and page else None
