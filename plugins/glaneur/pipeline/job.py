"""One worker's part in one run of a site: what every stage is given."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

import psycopg

from glaneur.acquire.connector import Connector
from glaneur.acquire.request import Request
from glaneur.acquire.response import Response
from glaneur.acquire.transport import Transport
from glaneur.datasets.definition import Dataset, Format
from glaneur.errors import CaptureError, ServiceError
from glaneur.messages import Message
from glaneur.operations.forget.guard import put_unless_forgotten
from glaneur.pipeline.credentials import Credentials
from glaneur.progress import Progress
from glaneur.store.claims import Worker
from glaneur.store.database import Db
from glaneur.store.documents import Document
from glaneur.store.fetches import Fetch, Purpose, add_fetch, get_fetch
from glaneur.store.runs import Run
from glaneur.store.workspace import Workspace

OUTAGES = (ServiceError, psycopg.OperationalError)
"""Failures of our own services. They are never a document's fault, nor a connector's."""


class PartialError(Exception):
    """A stage did some of its work, and not all. With no message, the cause is on the documents."""

    def __init__(self, message: Message | None = None) -> None:
        self.message = message


def request_key(request: Request) -> str:
    return hashlib.sha256(repr(request).encode()).hexdigest()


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
    waits: list[datetime] = field(default_factory=list)
    """When the steps that stopped early are worth taking up again."""
    kept_pages: dict[str, int] = field(default_factory=dict)
    """The fetches of a listing that was cut short, by request key."""
    captured_early: dict[int, str] = field(default_factory=dict)
    """Captures that were made while the bytes were at hand, by fetch."""

    @property
    def db(self) -> Db:
        return self.run.db

    @cached_property
    def credentials(self) -> Credentials:
        reveal = self.workspace.reveal or self.workspace.settings.reveal
        return Credentials(self.run, self.connector.secrets, reveal)

    @cached_property
    def dataset_settings(self) -> Mapping[str, Any]:
        return self.dataset.settings(self.workspace.settings)

    @cached_property
    def settings_in_brief(self) -> dict[str, object]:
        """Every reading repeats them, so a long one is named by its hash."""
        texts = {name: json.dumps(value, sort_keys=True) for name, value in self.dataset_settings.items()}
        return {
            name: json.loads(text) if len(text) <= 200 else hashlib.sha256(text.encode()).hexdigest()[:12]
            for name, text in texts.items()
        }

    def ask(self, request: Request, purpose: Purpose) -> tuple[Response, int]:
        """Return the answer, whatever its status, and its fetch."""
        if purpose == "listing" and (fetch_id := self.kept_pages.pop(request_key(request), None)):
            kept = get_fetch(self.db, fetch_id)
            body = self.workspace.blobs.get(kept.sha256)
            return Response(
                request, kept.final_url, kept.status, kept.headers, body, kept.fetched_at, 0
            ), fetch_id
        response = (self.render if request.render else self.transport.send)(request)
        return response, self.keep(response, purpose)

    def download(self, request: Request, purpose: Purpose) -> tuple[Response, int]:
        """Return a good answer and its fetch. An error page is kept too, before its error is raised."""
        response, fetch_id = self.ask(request, purpose)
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
            request_key=request_key(request),
            final_url=response.url,
            status=response.status,
            headers=response.headers,
            size=len(response.body),
            sha256=put_unless_forgotten(self.db, self.workspace.blobs, response, purpose),
            fetched_at=response.fetched_at,
            latency_ms=response.latency_ms,
            connector_version=self.connector.version,
        )
        return add_fetch(self.db, fetch)

    def format_of(self, document: Document) -> Format:
        if document.format not in self.dataset.formats:
            raise CaptureError(
                Message(
                    "unknown_format",
                    "The {dataset} dataset reads {known}, not {format!r}.",
                    dataset=self.dataset.name,
                    known=list(self.dataset.formats),
                    format=document.format,
                )
            )
        return self.dataset.formats[document.format]

    def recipe(self, document: Document) -> dict[str, object]:
        """Return all that shapes a reading, but for the model, which is known only once it is asked."""
        return {
            "connector": self.connector.version,
            "timezone": self.connector.timezone,
            "declared": dict(self.connector.declared),
            "settings": self.settings_in_brief,
            "format": document.format,
            **self.format_of(document).versions,
        }
