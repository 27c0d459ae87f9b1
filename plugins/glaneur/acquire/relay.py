"""Answers a browser's requests through the polite transport, which is its only way out."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress

from playwright.sync_api import Error, Route

from glaneur.acquire import addresses
from glaneur.acquire.request import Request
from glaneur.acquire.response import Response
from glaneur.errors import FetchError, TransientFetchError
from glaneur.messages import Message
from glaneur.store.masking import mask

MAX_REQUESTS = 500
MAX_CACHE_BYTES = 50_000_000
DATA = frozenset({"xhr", "fetch"})
ASSETS = frozenset({"script", "stylesheet"})
# The transport speaks for itself, keeps the cookies, and hands over bodies that are already decoded.
NOT_SENT = ("user-agent", "sec-", "accept-encoding", "content-length", "host", "connection", "if-")
NOT_RETURNED = ("content-encoding", "content-length", "transfer-encoding", "link", "report", "nel", "alt-svc")

logger = logging.getLogger("glaneur")


class Relay:
    """Serves one page, whose own document has been fetched already."""

    def __init__(
        self, send: Callable[[Request], Response], document: Response, assets: dict[str, Response]
    ) -> None:
        self.failure: Exception | None = None
        """What keeps the page from being whole."""
        self.last_answer = time.monotonic()
        self.seconds_spent = 0.0
        self.requests = 0
        self._send, self._assets = send, assets
        self._document: Response | None = document
        self._host = addresses.host(document.url)

    def __call__(self, route: Route) -> None:
        with suppress(Error):  # The page may be closed before its answer comes.
            if response := self._answer(route):
                headers = {
                    name: value
                    for name, value in response.headers.items()
                    if not name.startswith(NOT_RETURNED)
                }
                route.fulfill(status=response.status, headers=headers, body=response.body)
            else:
                route.abort("aborted")

    def _answer(self, route: Route) -> Response | None:
        asked = route.request
        url, kind = asked.url, asked.resource_type
        if kind == "document" and self._document:
            document, self._document = self._document, None
            return document
        if kind in ASSETS and url in self._assets:
            return self._assets[url]
        # What a frame shows is not kept, so only the page itself may go elsewhere.
        wanted = kind in DATA | ASSETS or (kind == "document" and not asked.frame.parent_frame)
        if not wanted or self.failure or not addresses.resolve(url):
            return None
        self.requests += 1
        if self.requests > MAX_REQUESTS:
            self.failure = FetchError(
                Message(
                    "too_many_requests_in_page",
                    "The page makes more than the limit of {limit} requests.",
                    limit=MAX_REQUESTS,
                )
            )
            return None
        headers = {name: value for name, value in asked.headers.items() if not name.startswith(NOT_SENT)}
        response = self._relayed(Request(url, asked.method, asked.post_data_buffer, headers), kind)
        room = MAX_CACHE_BYTES - sum(len(one.body) for one in self._assets.values())
        if response and kind in ASSETS and response.status == 200 and len(response.body) <= room:
            self._assets[url] = response
        return response

    def _relayed(self, request: Request, kind: str) -> Response | None:
        started = time.monotonic()
        try:
            response = self._send(request)
            # Given a redirect, Chromium would follow it by itself.
            return response.require_ok() if response.transient or response.status // 100 == 3 else response
        except FetchError as error:
            logger.info("The browser goes without %s: %s", mask(request.url), error)
            # Another host's failure, such as a tracker's, seldom takes anything from the page.
            own = addresses.host(request.url) == self._host and kind != "stylesheet"
            self.failure = error if own and isinstance(error, TransientFetchError) else None
        except Exception as error:
            self.failure = error
        finally:
            self.last_answer = time.monotonic()
            self.seconds_spent += self.last_answer - started
        return None
