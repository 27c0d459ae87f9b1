"""One request and its answer, within the limits on size and time."""

import ssl
import threading
import time
from datetime import UTC, datetime
from functools import cache

import httpx

from glaneur.acquire.containment import GuardedTransport, NetworkGuard
from glaneur.acquire.request import Request
from glaneur.acquire.response import Response
from glaneur.errors import FetchError, TransientFetchError, first_line
from glaneur.store.masking import mask

MAX_BODY_BYTES = 20_000_000
MAX_RESPONSE_SECONDS = 60
SILENCE = httpx.Timeout(20, connect=10)


_tls, _making_tls = cache(httpx.create_ssl_context), threading.Lock()


def tls() -> ssl.SSLContext:
    """Reading the certificates takes 30 ms, and the sites of a run all start at once."""
    with _making_tls:
        return _tls()


class Client:
    def __init__(self, user_agent: str) -> None:
        self._guard = NetworkGuard()
        self._client = httpx.Client(
            transport=GuardedTransport(tls(), self._guard),
            headers={"User-Agent": user_agent, "Accept-Encoding": "gzip"},
            timeout=SILENCE,
            trust_env=False,
        )

    def close(self) -> None:
        self._client.close()

    def exchange(self, request: Request, private_allowed: bool) -> Response:
        started, address = time.monotonic(), mask(request.url)
        self._guard.private_allowed = private_allowed
        self._guard.deadline = started + MAX_RESPONSE_SECONDS
        try:
            with self._client.stream(
                request.method, request.url, content=request.body, headers=request.headers
            ) as answer:
                body = read_body(answer, address)
        except (httpx.InvalidURL, httpx.DecodingError, httpx.LocalProtocolError, UnicodeError) as error:
            raise FetchError(f"{address} cannot be read: {mask(first_line(error))}.") from None
        except httpx.HTTPError as error:
            late = time.monotonic() >= self._guard.deadline
            cause = f"it took over the limit of {MAX_RESPONSE_SECONDS} s" if late else mask(first_line(error))
            raise TransientFetchError(f"{address} did not answer: {cause}.") from None
        latency_ms = round((time.monotonic() - started) * 1000)
        headers = dict(answer.headers)
        return Response(
            request, request.url, answer.status_code, headers, body, datetime.now(UTC), latency_ms
        )


def read_body(answer: httpx.Response, address: str) -> bytes:
    # One layer of gzip grows a chunk a thousandfold at most. Other and stacked encodings have no such bound.
    encoding = answer.headers.get("content-encoding", "").lower()
    if "," in encoding or encoding in ("br", "zstd"):
        raise FetchError(f"{address} came in an encoding that was not asked for ({encoding}).")
    body = bytearray()
    for chunk in answer.iter_bytes():
        body += chunk
        if max(len(body), int(answer.headers.get("content-length", 0))) > MAX_BODY_BYTES:
            raise FetchError(f"{address} is larger than the limit of {MAX_BODY_BYTES // 1_000_000} MB.")
    return bytes(body)
