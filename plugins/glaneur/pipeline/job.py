"""One worker's part in one run of a site: what every stage is given."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

import psycopg

from glaneur.acquire.connector import Connector
from glaneur.acquire.request import Request
from glaneur.acquire.response import Response
from glaneur.acquire.transport import Transport
from glaneur.datasets.definition import Dataset, Format
from glaneur.errors import CaptureError, ServiceError
from glaneur.pipeline.workspace import Workspace
from glaneur.store import documents
from glaneur.store.claims import Worker
from glaneur.store.database import Db
from glaneur.store.documents import Document, State
from glaneur.store.fetches import Fetch, Purpose, add_fetch
from glaneur.store.runs import Run

T = TypeVar("T")
Progress = Callable[[str, int, int], None]

OUTAGES = (ServiceError, psycopg.OperationalError)
"""Failures of our own services. They are never a document's fault, nor a connector's."""


class PartialError(Exception):
    """A stage did some of its work, and not all. With no message, the cause is on the documents."""


@dataclass(frozen=True)
class Job:
    workspace: Workspace
    run: Run
    worker: Worker
    connector: Connector
    dataset: Dataset
    transport: Transport
    render: Callable[[Request], Response]
    progress: Progress
    failures: list[Exception] = field(default_factory=list)
    """What made this worker's steps fail."""

    @property
    def db(self) -> Db:
        return self.run.db

    def download(self, request: Request, purpose: Purpose) -> tuple[Response, int]:
        """Return a good answer and its fetch. An error page is kept too, before its error is raised."""
        response = (self.render if request.render else self.transport.send)(request)
        fetch_id = self.keep(response, purpose)
        return response.require_ok(), fetch_id

    def keep(self, response: Response, purpose: Purpose) -> int:
        """Keep the bytes, then write the fetch row."""
        request = response.request
        fetch = Fetch(
            run_id=self.run.id,
            purpose=purpose,
            method=request.method,
            url=request.url,
            request_sha256=None if request.body is None else hashlib.sha256(request.body).hexdigest(),
            final_url=response.url,
            status=response.status,
            headers=response.headers,
            size=len(response.body),
            sha256=self.workspace.blobs.put(response.body),
            fetched_at=response.fetched_at,
            latency_ms=response.latency_ms,
            connector_version=self.connector.version,
        )
        return add_fetch(self.db, fetch)

    def format_of(self, document: Document) -> Format:
        if document.format not in self.dataset.formats:
            known = ", ".join(self.dataset.formats)
            raise CaptureError(f"The {self.dataset.name} dataset reads {known}, not {document.format!r}.")
        return self.dataset.formats[document.format]

    def recipe(self, document: Document) -> dict[str, object]:
        """Return all that shapes a reading, but for the model, which is known only once it is asked."""
        return {
            "connector": self.connector.version,
            "timezone": self.connector.timezone,
            "declared": dict(self.connector.declared),
            "format": document.format,
            **self.format_of(document).versions,
        }

    def tracked(self, items: Iterator[T], total: int) -> Iterator[T]:
        label = f"{self.run.site}: {self.run.step}"
        for done, item in enumerate(items):
            self.progress(label, done, max(total, done + 1))
            yield item
        self.progress(label, total, total)

    def work_through(self, state: State, handle: Callable[[Document], None]) -> None:
        """Handle the site's documents in a state. One that fails keeps its error and stops no other."""
        total = documents.count_in(self.db, self.run.site, state)
        failures: list[str] = []
        for document in self.tracked(documents.claim(self.worker, self.run.site, state), total):
            try:
                handle(document)
            except OUTAGES:
                raise
            except Exception as error:
                columns = documents.failure_columns(document, self.run.step or state, error)
                failures.append(str(columns["error_message"]))
                with documents.moving(self.db, document, "failed", **columns):
                    self.run.count(failed=1)
                    self.run.log("warning", f"{document.url}: {columns['error_class']}: {failures[-1]}")
        if failures:
            # A dead link or two is ordinary. Most of a site failing is something to be told about.
            widespread = len(failures) >= max(3, total / 2)
            raise PartialError(
                f"{len(failures)} of {total} documents failed, such as: {failures[0]}" if widespread else ""
            )
