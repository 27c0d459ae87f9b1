"""One finished HTTP exchange."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Self

from glaneur.acquire.request import Request
from glaneur.errors import FetchError, MissingError, TransientFetchError
from glaneur.messages import Message, quote
from glaneur.store.masking import mask

if TYPE_CHECKING:
    from glaneur.store.fetches import Fetch

TRANSIENT_STATUSES = frozenset({408, 429, 500, 502, 503, 504})
UNFINISHED = "x-glaneur-unfinished"
"""The header that holds why a browser could not reach a page's end. It is kept, so a replay sees it too."""


def unfinished_header(reason: Message) -> dict[str, str]:
    return {UNFINISHED: json.dumps(reason.edited(mask).stored())}


@dataclass(frozen=True)
class Response:
    request: Request
    url: str
    """Where the redirects ended."""
    status: int
    headers: Mapping[str, str]
    body: bytes
    fetched_at: datetime
    latency_ms: int

    @classmethod
    def kept(cls, request: Request, fetch: "Fetch", body: bytes) -> Self:
        """Return the answer that an earlier fetch got."""
        return cls(request, fetch.final_url, fetch.status, fetch.headers, body, fetch.fetched_at, 0)

    @property
    def content_type(self) -> str | None:
        return self.headers.get("content-type")

    @property
    def transient(self) -> bool:
        return self.status in TRANSIENT_STATUSES

    @property
    def unfinished(self) -> Message | None:
        """Why the browser could not reach the end of the page, if it could not."""
        if not (self.request.render and (reason := self.headers.get(UNFINISHED))):
            return None
        try:
            return Message.load(json.loads(reason))
        except (ValueError, LookupError, TypeError):
            # Fetches never change, and release 0.1.0 kept a sentence.
            return quote(reason)

    def require_ok(self) -> Self:
        if not 200 <= self.status < 300:
            lasting = MissingError if self.status in (404, 410, 451) else FetchError
            error = TransientFetchError if self.transient else lasting
            failure = error(
                Message(
                    "http_status", "{url} answered HTTP {status}.", url=mask(self.url), status=self.status
                )
            )
            failure.body = self.body
            raise failure
        return self
