"""The one polite transport: robots.txt, a rate per host, Retry-After, and bounds on every exchange."""

import ssl
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from typing import Self

import httpx
import tenacity
from protego import Protego
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from glaneur.acquire import addresses
from glaneur.acquire.containment import PublicTransport
from glaneur.acquire.hosts import Hosts, LocalHosts
from glaneur.acquire.request import Request
from glaneur.acquire.response import Response
from glaneur.errors import FetchError, HostBusyError, TransientFetchError, first_line
from glaneur.settings import Settings
from glaneur.store.masking import mask

ROBOT_NAME = "Glaneur"
HEADERS = {"User-Agent": f"{ROBOT_NAME}/{version('glaneur')}", "Accept-Encoding": "gzip"}
MAX_BODY_BYTES = 20_000_000
MAX_ROBOTS_BYTES = 512_000
MAX_REDIRECTS = 10
MAX_RESPONSE_SECONDS = 60
MAX_WAIT_SECONDS = 120
SILENCE = httpx.Timeout(20, connect=10)
MAX_FAILURES_IN_A_ROW = 5
REDIRECTS = frozenset({301, 302, 303, 307, 308})

RETRYING = tenacity.Retrying(
    retry=tenacity.retry_if_exception(lambda error: type(error) is TransientFetchError)
    | tenacity.retry_if_result(lambda response: response.transient),
    stop=tenacity.stop_after_attempt(3),
    wait=tenacity.wait_random_exponential(multiplier=0.5),
    # After the last attempt, give its own answer or error.
    retry_error_callback=lambda state: state.outcome and state.outcome.result(),
)


@cache
def tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()


class Transport:
    """Private addresses are reached only at the origins of the addresses that were `named`."""

    def __init__(self, settings: Settings, named: Iterable[str] = (), hosts: Hosts | None = None) -> None:
        self.named: set[str] = set()
        self._spacing = 1 / settings.requests_per_second
        self._hosts = hosts or LocalHosts()
        self._rules: dict[str, Protego] = {}
        self._failures_in_a_row: Counter[str] = Counter()
        self._anywhere, self._public = (
            httpx.Client(transport=transport, headers=HEADERS, timeout=SILENCE, trust_env=False)
            for transport in (httpx.HTTPTransport(verify=tls()), PublicTransport(tls()))
        )
        for url in named:
            self.name(url)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._anywhere.close()
        self._public.close()

    def name(self, url: str) -> None:
        if addresses.resolve(url):
            self.named.add(addresses.origin(url))

    def get(self, url: str) -> Response:
        return self.send(Request(url))

    def send(self, request: Request) -> Response:
        """Return the answer after any redirects, whatever its status."""
        return self._follow(request, obey_robots=True)

    def _follow(self, request: Request, obey_robots: bool) -> Response:
        hop = replace(request, url=usable(request.url))
        for _ in range(MAX_REDIRECTS + 1):
            response = self._persist(hop, self._permit(hop.url) if obey_robots else self._spacing)
            if response.status not in REDIRECTS or "location" not in response.headers:
                return replace(response, request=request)
            hop = redirected(hop, response)
        raise FetchError(f"{mask(request.url)} redirects more than {MAX_REDIRECTS} times.")

    def _permit(self, url: str) -> float:
        """Return the seconds to leave between requests, or raise if robots.txt bars the address."""
        origin = addresses.origin(url)
        if origin not in self._rules:
            self._rules[origin] = Protego.parse(self._robots(origin))
        rules = self._rules[origin]
        if not rules.can_fetch(url, ROBOT_NAME):
            raise FetchError(f"{mask(url)} is barred by the site's robots.txt.")
        return max(self._spacing, min(rules.crawl_delay(ROBOT_NAME) or 0, MAX_WAIT_SECONDS))

    def _robots(self, origin: str) -> str:
        text = self._hosts.robots(origin)
        if text is None:
            response = self._follow(Request(f"{origin}/robots.txt"), obey_robots=False)
            # RFC 9309: a missing file allows everything, and one that cannot be reached allows nothing.
            if response.transient or response.status >= 500:
                raise HostBusyError(
                    f"{origin}/robots.txt answered HTTP {response.status}, so nothing is asked."
                )
            body = response.body[:MAX_ROBOTS_BYTES] if response.status < 300 else b""
            text = body.decode("utf-8-sig", errors="replace")
            self._hosts.keep_robots(origin, text)
        return text

    def _persist(self, request: Request, spacing: float) -> Response:
        host = addresses.host(request.url)
        if self._failures_in_a_row[host] >= MAX_FAILURES_IN_A_ROW:
            raise HostBusyError(
                f"{host} failed {MAX_FAILURES_IN_A_ROW} times in a row, and is left for later."
            )
        try:
            response: Response = RETRYING.copy()(self._exchange, request, spacing)
        except TransientFetchError:
            self._failures_in_a_row[host] += 1
            raise
        self._failures_in_a_row[host] = self._failures_in_a_row[host] + 1 if response.transient else 0
        return response

    def _exchange(self, request: Request, spacing: float) -> Response:
        url = request.url
        host = addresses.host(url)
        wait = self._hosts.reserve(host, spacing, MAX_WAIT_SECONDS)
        if wait is None:
            raise HostBusyError(f"{host} asked not to be disturbed for now (Retry-After or Crawl-delay).")
        time.sleep(wait)
        client = self._anywhere if addresses.origin(url) in self.named else self._public
        started = time.monotonic()
        try:
            with client.stream(request.method, url, content=request.body, headers=request.headers) as answer:
                body = read_body(answer, started + MAX_RESPONSE_SECONDS)
        except (httpx.InvalidURL, httpx.DecodingError, UnicodeError) as error:
            raise FetchError(f"{mask(url)} cannot be read: {mask(first_line(error))}.") from error
        except httpx.HTTPError as error:
            raise TransientFetchError(f"{mask(url)} did not answer: {mask(first_line(error))}.") from error
        latency_ms = round((time.monotonic() - started) * 1000)
        response = Response(
            request, url, answer.status_code, dict(answer.headers), body, datetime.now(UTC), latency_ms
        )
        if response.transient and "retry-after" in response.headers:
            with suppress(InvalidHeader):
                self._hosts.postpone(host, Retry().parse_retry_after(response.headers["retry-after"]))
        return response


def usable(target: str, base: str = "") -> str:
    if address := addresses.resolve(target, base):
        return address
    raise FetchError(f"{mask(target)[:200]!r} is not an http or https address of a usable length.")


def redirected(request: Request, response: Response) -> Request:
    """A request's own headers may be secret, so they go no further than its origin."""
    url = usable(response.headers["location"], request.url)
    headers = request.headers if addresses.origin(url) == addresses.origin(request.url) else {}
    if response.status in (307, 308):
        return replace(request, url=url, headers=headers)
    return Request(url, headers=headers)


def read_body(answer: httpx.Response, deadline: float) -> bytes:
    address = mask(str(answer.url))
    # One layer of gzip grows a chunk a thousandfold at most. Other and stacked encodings have no such bound.
    encoding = answer.headers.get("content-encoding", "").lower()
    if "," in encoding or encoding in ("br", "zstd"):
        raise FetchError(f"{address} came in an encoding that was not asked for ({encoding}).")
    body = bytearray()
    for chunk in answer.iter_bytes():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise FetchError(f"{address} is larger than the limit of {MAX_BODY_BYTES // 1_000_000} MB.")
        if time.monotonic() > deadline:
            raise FetchError(f"{address} took longer than the limit of {MAX_RESPONSE_SECONDS} s.")
    return bytes(body)
