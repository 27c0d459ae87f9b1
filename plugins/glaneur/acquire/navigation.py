"""Calls a connector's function, and checks what it yields."""

from collections.abc import Callable, Iterator

from glaneur.acquire.connector import Connector
from glaneur.acquire.listed import Entry, Link
from glaneur.acquire.request import Request
from glaneur.acquire.response import Response
from glaneur.acquire.site import Download, Interval, Site
from glaneur.errors import ConnectorError


def walk(
    connector: Connector, interval: Interval, download: Download, name: Callable[[str], None]
) -> Iterator[Link | Entry]:
    """Yield what a connector finds. `name` is told the addresses that it gives on its own word."""
    return (thing for thing, _ in walk_in_time(connector, interval, download, name))


def walk_in_time(
    connector: Connector, interval: Interval, download: Download, name: Callable[[str], None]
) -> Iterator[tuple[Link | Entry, Interval]]:
    """Yield each thing with the part of the interval that it was found in."""

    def note(url: str) -> None:
        # Until a page has been read, an address can only be the connector's own word.
        if not site.pages_read:
            name(url)

    def noted(request: Request) -> tuple[Response, int]:
        note(request.url)
        return download(request)

    site = Site(interval.told_in(connector.zone), noted, connector.browser)
    for origin in connector.origins:
        note(origin)
    for thing in connector.navigate(site):
        if not isinstance(thing, Link | Entry):
            raise ConnectorError(f"A connector yields Link or Entry, not {type(thing).__name__}.")
        note(thing.url)
        yield thing, site.current_interval
    if site.gaps:
        raise site.gaps[0]
