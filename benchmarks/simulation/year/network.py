"""Serves every source at its present and former addresses, and writes their connectors."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from glaneur.acquire.request import Request
from glaneur.acquire.response import Response
from glaneur.errors import TransientFetchError

from ..serving import FIRST_NIGHT, Answer
from ..stand_ins import Network
from . import pages
from .files import calendar
from .truth import TOWN, Show, Source
from .upheavals import REDIRECTS_LAST
from .world import World

MISSING = Answer(b"", status=404)
LATENCY = 0.3


def write_connector(source: Source, folder: Path) -> None:
    for name in source.former_names:
        (folder / f"{name}.py").unlink(missing_ok=True)
    url = f"https://{source.connector_host}/programme"
    body = (
        f'icalendar(site, "{url}")' if source.kind == "calendar" else f'site.get("{url}").links("li.show a")'
    )
    version = 1 + [one.host for one in source.addresses].index(source.connector_host)
    place = f', venue="{source.venue}", city="{TOWN}"' if source.venue else ""
    text = (
        "from glaneur import connector, icalendar\n\n"
        f'@connector(version={version}, timezone="Europe/Paris"{place})\n'
        f"def navigate(site):\n    yield from {body}\n"
    )
    file = folder / f"{source.name}.py"
    if not file.exists() or file.read_text() != text:
        file.write_text(text)


@dataclass
class Web(Network):
    world: World
    requests: Counter[int] = field(default_factory=Counter)
    """For each night."""
    looks: dict[Show, list[int]] = field(default_factory=dict)
    """The nights on which a show's own page was served."""

    def exchange(self, request: Request, private_allowed: bool) -> Response:
        address, night = urlsplit(request.url), self.world.night
        self.requests[night] += 1
        source = next(
            one for one in self.world.sources if address.hostname in [at.host for at in one.addresses]
        )
        return self.respond(request, self._route(source, request.url), LATENCY, source.sends_etags)

    def _route(self, source: Source, url: str) -> Answer:
        address, night, now = urlsplit(url), self.world.night, source.addresses[-1]
        former = source.addresses[-2] if now.since and night < now.since + REDIRECTS_LAST else now
        if address.hostname not in (now.host, former.host):
            raise TransientFetchError(f"{address.hostname} is switched off.")
        folder, _, name = address.path[1:].partition("/")
        if folder == former.folder != now.folder or address.hostname != now.host:
            path = address.path.replace(f"/{former.folder}/", f"/{now.folder}/")
            return Answer(b"", status=301, location=address._replace(netloc=now.host, path=path).geturl())
        if address.path == "/programme":
            return self._listing(source)
        return self._page(source, name) if folder == now.folder else MISSING

    def _listing(self, source: Source) -> Answer:
        night, folder = self.world.night, source.addresses[-1].folder
        if source.kind == "calendar":
            return Answer(calendar(source, night).encode(), "text/calendar; charset=utf-8")
        stamp = f"?t={int(FIRST_NIGHT.timestamp()) + night * 86400}" * (night >= source.stamps_links_from)
        cards = [
            (f"/{folder}/{show.number}{stamp}", show.title, pages.on_page(show, night)[0])
            for show in source.shows
            if pages.is_listed(show, night)
        ]
        if source.kind == "agenda":
            cards = [
                (f"/{folder}/{show.number}-{event.number}", show.title, copy)
                for show in self.world.shows
                for event in show.events
                if event.is_on_agenda(night) and (copy := event.copy(night))
            ]
        return Answer(pages.listing(source, cards).encode())

    def _page(self, source: Source, name: str) -> Answer:
        number, _, sitting = name.partition("-")
        show, night = self.world.shows[int(number)], self.world.night
        if sitting:
            copy = show.events[int(sitting)].copy(night)
            return Answer(pages.event_page(source, show, [copy]).encode()) if copy else MISSING
        self.looks.setdefault(show, []).append(night)
        if not (states := pages.on_page(show, night)):
            return MISSING
        if night in show.unreadable:
            return Answer(pages.unreadable_page(show, night).encode())
        token = "" if source.sends_etags else f"<!-- {night} -->"
        return Answer((pages.event_page(source, show, states) + token).encode())
