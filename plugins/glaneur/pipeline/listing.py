"""The list stage: run the connector, and make a document of each thing that it finds."""

from dataclasses import asdict

from glaneur.acquire.discovery import connector_file, describe_failure
from glaneur.acquire.listed import Entry, Link
from glaneur.acquire.page import Page
from glaneur.acquire.site import Interval, Site
from glaneur.capture.content import Raw
from glaneur.errors import ConnectorError, TransientFetchError
from glaneur.pipeline.job import OUTAGES, Job, PartialError
from glaneur.store import documents
from glaneur.store.listings import Coverage, Listed, keep_listing, name_origins

MAX_DOCUMENTS = 200_000


def list_documents(job: Job, interval: Interval, revisit: bool) -> None:
    found: dict[str, Listed] = {}
    failure: BaseException | None = None
    remembered = job.transport.named
    job.transport.named = set()
    try:
        navigate(job, interval, found)
    except OUTAGES:
        raise
    except (Exception, SystemExit) as error:
        failure = error
        job.transport.named |= remembered
    name_origins(job.db, job.run.site, job.transport.named)

    if found or not failure:
        coverage: Coverage = "partial" if failure else "window" if job.connector.by_date else "complete"
        keep_listing(job.run, list(found.values()), coverage)
        job.run.log("info", f"Listed {len(found)} documents ({coverage}).")
    # If the site gave nothing at all, its pages would only fail in turn.
    if found or not failure or revisit:
        documents.reopen(job.db, job.run.site, job.run.id, everything=revisit)

    if failure:
        cause = describe_failure(failure, connector_file(job.workspace.settings.connectors, job.run.site))
        passing = isinstance(failure, TransientFetchError)
        error_type = PartialError if found else TransientFetchError if passing else ConnectorError
        raise error_type(cause) from failure


def navigate(job: Job, interval: Interval, found: dict[str, Listed]) -> None:
    def note(url: str) -> None:
        # Until a page has been read, an address can only be the connector's own word.
        if not site.pages_read:
            job.transport.name(url)

    def open_page(url: str) -> Page:
        note(url)
        response, fetch_id = job.download(url, "listing")
        return Page(Raw(response.body, response.url, response.content_type), fetch_id)

    site = Site(interval, open_page)
    for origin in job.connector.origins:
        note(origin)
    for thing in job.connector.navigate(site):
        if not isinstance(thing, Link | Entry):
            raise ConnectorError(f"A connector yields Link or Entry, not {type(thing).__name__}.")
        if len(found) >= MAX_DOCUMENTS:
            raise ConnectorError(f"The listing goes on past the limit of {MAX_DOCUMENTS:,} documents.")
        note(thing.url)
        found.setdefault(thing.key, Listed(**asdict(thing)))
