"""What a site answers on a night: its pages, its passing errors, and its fault if it has one."""

import hashlib
import json
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from urllib.parse import parse_qs, urlsplit

from .faults import Fault, reached, spoiled
from .world import Site, Thing

FIRST_NIGHT = datetime(2031, 5, 5, 2, tzinfo=UTC)
HTML, JSON = "text/html; charset=utf-8", "application/json"
BLOCK_PAGES = (
    "<title>Just a moment...</title><body><p>Checking your browser before you go on.</p>",
    "<title>Vérification</title><body><p>Merci de patienter, nous protégeons ce site.</p>",
)
SHELL = '<title>Agenda</title><body><main><h1>Agenda</h1><p>Chargement…</p><div id="app"></div></main>'
PICTURE = b"\x89PNG\r\n\x1a\n" + bytes(32)
CONNECTORS = {
    "pages": ('timezone="Europe/Paris"', 'next="a[rel=next]"', 'links("li.show a")'),
    "feed": (
        'timezone="Europe/Paris"',
        'next="/next"',
        'entries("/events", key="id", format="the_events_calendar")',
    ),
    "window": (
        'dataset="register", by_date=True, overlap_days=1',
        'next="/next"',
        'entries("/events", key="id", format="deal")',
    ),
}


@dataclass(frozen=True)
class Answer:
    body: bytes
    type: str = HTML
    status: int = 200
    location: str | None = None

    @property
    def etag(self) -> str:
        return f'"{hashlib.sha256(self.body).hexdigest()[:16]}"'


def origin(site: Site) -> str:
    return f"https://{site.name.replace('_', '-')}.example"


def connector_of(site: Site) -> str:
    options, onward, take = CONNECTORS[site.kind]
    return (
        f"from glaneur import connector\n\n@connector(version=1, {options})\ndef navigate(site):\n"
        f'    for page in site.pages("{origin(site)}/agenda", {onward}):\n        yield from page.{take}\n'
    )


def answer(site: Site, url: str, night: int, fault: Fault | None) -> Answer:
    address, fault = urlsplit(url), fault or Fault("none", 0)
    if fault.kind == "server down":
        return Answer(b"", status=503)
    if address.path == "/agenda":
        return listing(site, int(parse_qs(address.query).get("page", ["1"])[0]), night, fault)
    if address.path.startswith("/images/"):
        return Answer(PICTURE, "image/png")
    if not address.path.startswith("/events/"):
        return Answer(b"", status=404)
    thing = site.as_on(site.things[int(address.path.rpartition("/")[2])], night)
    if fault.kind == "event pages blocked or emptied":
        return Answer((*BLOCK_PAGES, SHELL)[fault.variant % 3].encode())
    if thing.dead_link or night >= thing.cancelled:
        return Answer(b"", status=404)
    return Answer(event_page(site, spoiled(thing, site, fault, night), night).encode())


def listing(site: Site, page: int, night: int, fault: Fault) -> Answer:
    if fault.kind == "block page with status 200":
        return Answer(BLOCK_PAGES[fault.variant % 2].encode())
    things = site.listed(fault.start - 1 if fault.kind == "stale cache" else night)
    if fault.kind == "slow decline":
        things = [thing for thing in things if not reached(thing, fault, night)]
    if fault.kind == "listing cut short":
        things = things[: len(things) * (fault.variant % 3) // 4]
    more = len(things) > page * site.page_size and fault.kind != "link to the next page lost"
    onward = f"{origin(site)}/agenda?page={page + 1}" if more else None
    first = 0 if fault.kind == "paging stuck on page one" else (page - 1) * site.page_size
    things, redesigned = things[first : first + site.page_size], fault.kind == "redesign"
    if site.kind != "pages":
        entries = [entry(site, spoiled(thing, site, fault, night)) for thing in things]
        return Answer(
            json.dumps({"data" if redesigned else "events": entries, "next": onward}).encode(), JSON
        )
    # The cards stay right when the pages go wrong, so nothing on the listing points to the fault.
    cards = "".join(
        f'<li class="{"card" if redesigned else "show"}"><a href="/events/{thing.id}">{thing.title}</a> '
        f"{date_of(thing.day):%d/%m/%Y}</li>"
        for thing in things
    )
    pager = f'<a rel="next" href="{onward}">Suite</a>' if onward else ""
    content = f"<ul>{cards}</ul>{pager}" if cards else "<p>Rendez-vous à la rentrée.</p>"
    return Answer(f'<title>Agenda</title><body><a href="/">Accueil</a><h1>Agenda</h1>{content}'.encode())


def date_of(day: int) -> date:
    return FIRST_NIGHT.date() + timedelta(days=day)


def image_of(site: Site, thing: Thing) -> str | None:
    return thing.image and f"{origin(site)}/images/{thing.image}.png"


def entry(site: Site, thing: Thing) -> dict[str, object]:
    return {
        "id": thing.id,
        "title": thing.title,
        "start_date": f"{date_of(thing.day)} {thing.time or '00:00'}:00",
        "all_day": thing.time is None,
        "price": thing.price,
        "cost": thing.price and f"{thing.price} €",
        "image": {"url": image_of(site, thing)},
        "venue": {"venue": thing.venue, "city": "Brisanne"},
    }


def event_page(site: Site, thing: Thing, night: int) -> str:
    data = {
        "@type": "Event",
        "name": thing.title,
        "startDate": f"{date_of(thing.day)}T{thing.time}" if thing.time else str(date_of(thing.day)),
        "location": {"@type": "Place", "name": thing.venue, "address": {"addressLocality": "Brisanne"}},
        "image": image_of(site, thing),
    }
    time = f" à {thing.time.replace(':', 'h')}" if thing.time else ""
    price = f"<p>Tarif : {thing.price} €</p>" if thing.price else ""
    token = "" if site.sends_etags else f"<!-- {night} -->"
    return (
        f'<html lang="fr"><title>{thing.title}</title>{token}'
        f'<script type="application/ld+json">{json.dumps(data)}</script><body><main><h1>{thing.title}</h1>'
        f"<p>Le {date_of(thing.day):%d/%m/%Y}{time}</p><p>Lieu : {thing.venue}, Brisanne</p>{price}</main>"
    )
