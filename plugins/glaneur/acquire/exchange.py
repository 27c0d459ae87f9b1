"""Sends one request and reads its answer, within the limits on size and time."""

import errno
import socket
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
from glaneur.messages import Message
from glaneur.store.masking import mask

MAX_BODY_BYTES = 20_000_000
MAX_RESPONSE_SECONDS = 60
SILENCE = httpx.Timeout(20, connect=10)


_tls, _making_tls = cache(httpx.create_ssl_context), threading.Lock()


def tls() -> ssl.SSLContext:
    """Return the TLS context that all clients share.

    Reading the certificates takes 30 ms, and the sites of a run all start at once.
    """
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
            raise FetchError(
                Message(
                    "unreadable_answer",
                    "{url} cannot be read: {cause}.",
                    url=address,
                    cause=mask(first_line(error)),
                )
            ) from None
        except httpx.HTTPError as error:
            late = time.monotonic() >= self._guard.deadline
            raise TransientFetchError(_no_answer(address, error, late)) from None
        latency_ms = round((time.monotonic() - started) * 1000)
        headers = dict(answer.headers)
        return Response(
            request, request.url, answer.status_code, headers, body, datetime.now(UTC), latency_ms
        )


def _no_answer(url: str, error: BaseException, late: bool) -> Message:
    if late:
        return Message(
            "answer_too_slow",
            "{url} did not answer: it took over the limit of {limit} s.",
            url=url,
            limit=MAX_RESPONSE_SECONDS,
        )
    cause = mask(first_line(error))
    if _network_is_down(error):
        return Message("no_network", "{url} did not answer: {cause}.", url=url, cause=cause)
    return Message("no_answer", "{url} did not answer: {cause}.", url=url, cause=cause)


def _network_is_down(error: BaseException | None) -> bool:
    """Return whether the failure comes from this machine's resolver or routes, and not from the site."""
    while error is not None:
        if isinstance(error, socket.gaierror):
            return error.errno in (socket.EAI_AGAIN, socket.EAI_FAIL)
        if isinstance(error, OSError):
            return error.errno == errno.ENETUNREACH
        error = error.__cause__ or error.__context__
    return False


def read_body(answer: httpx.Response, address: str) -> bytes:
    # One layer of gzip grows a chunk a thousandfold at most. Other and stacked encodings have no such bound.
    encoding = answer.headers.get("content-encoding", "").lower()
    if "," in encoding or encoding in ("br", "zstd"):
        raise FetchError(
            Message(
                "unasked_encoding",
                "{url} came in an encoding that was not asked for ({encoding}).",
                url=address,
                encoding=encoding,
            )
        )
    body = bytearray()
    for chunk in answer.iter_bytes():
        body += chunk
        if max(len(body), int(answer.headers.get("content-length", 0))) > MAX_BODY_BYTES:
            raise FetchError(
                Message(
                    "answer_too_large",
                    "{url} is larger than the limit of {limit} MB.",
                    url=address,
                    limit=MAX_BODY_BYTES // 1000000,
                )
            )
    return bytes(body)
