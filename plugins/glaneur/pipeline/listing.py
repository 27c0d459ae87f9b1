"""The list stage: run the connector, and make a document of each thing that it finds."""

from glaneur.acquire.discovery import connector_file, describe_failure
from glaneur.acquire.site import Interval
from glaneur.errors import ConnectorError, TransientFetchError
from glaneur.pipeline.job import OUTAGES, Job, PartialError
from glaneur.pipeline.navigating import navigate
from glaneur.store import documents
from glaneur.store.listings import Coverage, Listed, keep_listing, name_origins

MAX_DOCUMENTS = 2_000_000


def list_documents(job: Job, interval: Interval, revisit: bool) -> None:
    found: dict[str, Listed] = {}
    failure: BaseException | None = None
    remembered = job.transport.named
    job.transport.named = set()
    try:
        for listed in navigate(job, interval):
            if len(found) >= MAX_DOCUMENTS:
                raise ConnectorError(f"The listing goes on past the limit of {MAX_DOCUMENTS:,} documents.")
            found.setdefault(listed.key, listed)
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
