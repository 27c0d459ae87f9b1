"""Sites on loopback, each at an address of its own, and a scratch Glaneur with a connector for each."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import IPv4Address

from merging import scratch

from glaneur.local.services import ensure
from glaneur.settings import Settings
from glaneur.store.workspace import prepare

Page = Callable[[int, int], bytes]
"""Gives the body of a site's page, from their two numbers."""

# On this schedule, Airflow starts no run but those that it is asked for.
CONNECTOR = """from glaneur import connector

@connector(version=1, timezone="Europe/Paris", schedule="0 0 29 2 *")
def venue(site):
    yield from site.get("{listing}").links("main li a")
"""
MENU = "".join(f'<li><a href="/rubrique/{entry}">Rubrique {entry}</a></li>' for entry in range(150))


@dataclass
class Town:
    settings: Settings
    listings: list[str]
    requests: list[str]
    """The paths that were asked for."""


@contextmanager
def town(sites: int, pages: int, page: Page) -> Iterator[Town]:
    """No rate is in the way, and the model's address is one that answers no question."""
    with scratch() as settings, ExitStack() as servers:
        requests: list[str] = []
        listings = [servers.enter_context(serve(site, pages, page, requests)) for site in range(sites)]
        folder = settings.home.parent / "connectors"
        folder.mkdir()
        for site, listing in enumerate(listings):
            (folder / f"venue_{site}.py").write_text(CONNECTOR.format(listing=listing))
        chosen = {
            "connectors": folder,
            "requests_per_second": 1e6,
            "llm_url": listings[0],
            "llm_model": "none",
        }
        settings = ensure(settings.model_copy(update=chosen), "postgres", "s3")
        prepare(settings)
        yield Town(settings, listings, requests)


@contextmanager
def serve(site: int, pages: int, page: Page, requests: list[str]) -> Iterator[str]:
    links = "".join(f'<li><a href="/show/{number}">Spectacle {number}</a></li>' for number in range(pages))
    listing = f"<html><title>Salle {site}</title><nav><ul>{MENU}</ul></nav><main><ul>{links}</ul></main>"
    fixed = {"/": listing.encode(), "/robots.txt": b"User-agent: *\nDisallow: /admin/\n"}

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            requests.append(self.path)
            body = fixed.get(self.path) or page(site, int(self.path.removeprefix("/show/")))
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    address = str(IPv4Address("127.0.1.1") + site)
    with ThreadingHTTPServer((address, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://{address}:{server.server_port}/"
        finally:
            threading.Thread(target=server.shutdown, daemon=True).start()


def invented_page(site: int, number: int) -> bytes:
    """An event that is still to come, and that needs no model and no picture."""
    title, day = f"Spectacle {site}-{number}", datetime.now(UTC).date() + timedelta(days=60 + number % 300)
    place = {"@type": "Place", "name": f"Salle {site}", "address": {"addressLocality": "Brisanne"}}
    data = {
        "@type": "Event",
        "name": title,
        "startDate": f"{day}T20:30",
        "location": place,
        "offers": {"price": 9},
    }
    text = "<p>Un texte de présentation assez long.</p>" * 20
    return (
        f'<html lang="fr"><head><meta charset="utf-8"><title>{title}</title>'
        f'<script type="application/ld+json">{json.dumps(data)}</script></head>'
        f"<body><nav><ul>{MENU}</ul></nav><main><h1>{title}</h1><p>Le {day:%d/%m/%Y} à 20h30</p>"
        f"<p>Lieu : Salle {site}, Brisanne</p><p>Tarif : 9 €</p>{text}"
    ).encode()
