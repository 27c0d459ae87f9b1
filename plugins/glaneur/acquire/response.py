"""One finished HTTP exchange."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from glaneur.acquire.request import Request
from glaneur.errors import FetchError, MissingError, TransientFetchError
from glaneur.store.masking import mask

TRANSIENT_STATUSES = frozenset({408, 429, 500, 502, 503, 504})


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

    @property
    def content_type(self) -> str | None:
        return self.headers.get("content-type")

    @property
    def transient(self) -> bool:
        return self.status in TRANSIENT_STATUSES

    def require_ok(self) -> Self:
        if not 200 <= self.status < 300:
            lasting = MissingError if self.status in (404, 410, 451) else FetchError
            error = TransientFetchError if self.transient else lasting
            failure = error(f"{mask(self.url)} answered HTTP {self.status}.")
            failure.body = self.body
            raise failure
        return self
