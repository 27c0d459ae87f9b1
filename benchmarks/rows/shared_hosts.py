"""Hosts on loopback that each carry several sites, and note how hard they are pressed."""

import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from rows.bench import Json
from rows.sites import invented_page

SITES_A_HOST, PAGES, RATE, CONNECTIONS = 4, 25, 4, 2
LATENCY_SECONDS = 0.3
"""Two connections could then make more than RATE requests a second, and four sites more than two at once."""
SPAN_SECONDS = 5
CONNECTOR = """from glaneur import connector

@connector(version=1, timezone="Europe/Paris", browser={browser})
def venue(site):
    yield from site.get("{listing}").links("main li a")
"""


class Host(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.lock = f"http://127.0.0.1:{self.server_port}", threading.Lock()
        self.forget()

    def forget(self) -> None:
        self.arrivals: list[float] = []
        self.pages: Counter[str] = Counter()
        self.open = self.most_open = 0

    def handle_error(self, *_: object) -> None:
        """A killed worker hangs up."""

    def busiest(self) -> int:
        return max(sum(at <= other < at + SPAN_SECONDS for other in self.arrivals) for at in self.arrivals)

    def was_respected(self) -> bool:
        """A request that was slow to arrive can fall into the next span, once for each connection."""
        return self.most_open <= CONNECTIONS and self.busiest() <= RATE * SPAN_SECONDS + CONNECTIONS

    def figures(self) -> Json:
        return {
            "requests": len(self.arrivals),
            f"most_in_{SPAN_SECONDS}_seconds": self.busiest(),
            "most_at_once": self.most_open,
            "pages_fetched_twice": sum(count > 1 for count in self.pages.values()),
        }


class Handler(BaseHTTPRequestHandler):
    server: Host

    def do_GET(self) -> None:
        host = self.server
        with host.lock:
            host.arrivals.append(time.monotonic())
            host.open += 1
            host.most_open = max(host.most_open, host.open)
        time.sleep(LATENCY_SECONDS)
        with host.lock:
            host.open -= 1
        site, _, page = self.path.strip("/").partition("/")
        if page:
            host.pages[self.path] += 1
            body = invented_page(int(site), int(page))
        else:
            links = "".join(f'<li><a href="/{site}/{n}">Spectacle {n}</a></li>' for n in range(PAGES))
            body = f"<html><main><ul>{links}</ul></main>".encode() if site.isdigit() else b""
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def hosts(count: int) -> Iterator[list[Host]]:
    with ExitStack() as stack:
        served = [stack.enter_context(Host()) for _ in range(count)]
        for host in served:
            threading.Thread(target=host.serve_forever, daemon=True).start()
            stack.callback(host.shutdown)
        yield served


def write_connectors(folder: Path, served: list[Host]) -> None:
    """The first site is collected through the browser."""
    folder.mkdir()
    for site in range(len(served) * SITES_A_HOST):
        source = CONNECTOR.format(browser=not site, listing=f"{served[site % len(served)].url}/{site}")
        (folder / f"{'venue' if site else 'rendered'}_{site}.py").write_text(source)
