"""Opens a run of a site, and gathers what its stages need."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import replace

from pydantic_core import to_jsonable_python

from glaneur.acquire.browser import Browser, Chromium
from glaneur.acquire.connector import Connector
from glaneur.acquire.discovery import connector_file, load_connector
from glaneur.acquire.site import Interval
from glaneur.acquire.transport import Transport
from glaneur.datasets import load_dataset
from glaneur.datasets.definition import Dataset
from glaneur.errors import ConnectorError, InputError
from glaneur.messages import Message
from glaneur.pipeline.job import Job
from glaneur.progress import Progress, no_progress
from glaneur.quality.run_incidents import finish_run
from glaneur.settings import Settings
from glaneur.store.claims import Worker
from glaneur.store.database import Db
from glaneur.store.entries import last_import
from glaneur.store.hosts import SharedHosts
from glaneur.store.runs import Summary, open_run
from glaneur.store.sites import named_origins, set_imported
from glaneur.store.workspace import Workspace


class BrokenConnectorError(ConnectorError):
    """The connector does not load, and has left a failed run."""

    def __init__(self, message: Message, summary: Summary) -> None:
        super().__init__(message)
        self.summary = summary


def load_site(settings: Settings, site: str) -> tuple[Connector, Dataset]:
    connector = load_connector(settings.connectors, site)
    file = connector_file(settings.connectors, site)
    try:
        dataset = load_dataset(connector.dataset, settings)
    except InputError as error:
        raise ConnectorError(
            Message("unusable_dataset", "{file}: {cause}", file=file, cause=error.message)
        ) from error
    if unknown := sorted(connector.declared.keys() - dataset.schema.model_fields.keys()):
        raise ConnectorError(
            Message(
                "unknown_option",
                "{file}: {name!r} is neither an option nor a field of {dataset}.",
                file=file,
                name=unknown[0],
                dataset=dataset.name,
            )
        )
    return replace(connector, declared=to_jsonable_python(connector.declared, fallback=str)), dataset


def imported_connector(headers: Mapping[str, str]) -> Connector:
    """Stand in for the connector of a site whose file was kept under these headers. It is never run."""
    return Connector(lambda site: (), 1, headers["dataset"], headers.get("timezone"))


@contextmanager
def open_job(
    workspace: Workspace,
    site: str,
    interval: Interval,
    scheduler_key: str | None = None,
    progress: Progress = no_progress,
    imported: Connector | None = None,
    kind: str = "collect",
    session: Db | None = None,
    waiting: Callable[[], AbstractContextManager[None]] = nullcontext,
) -> Iterator[Job]:
    """Start or take up a run of the site, and yield its job.

    `session` is one that does nothing else meanwhile. `waiting` is entered while a request waits.
    """
    with (
        nullcontext(session) if session else workspace.database() as db,
        open_run(db, site, interval, scheduler_key, kind) as run,
    ):
        settings = workspace.settings
        if not imported and not connector_file(settings.connectors, site).exists():
            imported = imported_connector(kept) if (kept := last_import(db, site)) else None
        set_imported(db, site, imported is not None)
        try:
            connector, dataset = (
                (imported, load_dataset(imported.dataset, settings))
                if imported
                else load_site(settings, site)
            )
        except ConnectorError as error:
            run.begin_step("list")
            run.end_step("failed", error.message)
            raise BrokenConnectorError(error.message, finish_run(run)) from error
        run.describe(dataset.name, connector.version)
        with (
            Transport(
                settings, named_origins(db, site), SharedHosts(db), connector, workspace.reveal, waiting
            ) as transport,
            Chromium(settings) as chromium,
            closing(Worker(db)) as worker,
        ):
            render = Browser(chromium, transport.send, connector.timezone).render
            yield Job(workspace, run, worker, connector, dataset, transport, render, progress)
