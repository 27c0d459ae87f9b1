"""Calls a connector's function, and checks what it yields."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from glaneur.acquire.addresses import feed_label
from glaneur.acquire.connector import Connector
from glaneur.acquire.listed import Entry, Link, leads_to_feed
from glaneur.acquire.request import Request
from glaneur.acquire.response import Response
from glaneur.acquire.site import Download, Interval, Site
from glaneur.errors import ConnectorError
from glaneur.messages import Message


def walk(
    connector: Connector, interval: Interval, download: Download, name: Callable[[str], None]
) -> Iterator[Link | Entry]:
    """Yield what a connector finds. `name` is told the addresses that it gives on its own word."""
    return (thing for thing, _ in walk_in_time(connector, interval, download, name))


def walk_in_time(
    connector: Connector, interval: Interval, download: Download, name: Callable[[str], None]
) -> Iterator[tuple[Link | Entry, Interval]]:
    """Yield each thing with the part of the interval that it was found in."""

    fetched: dict[int, Sequence[str]] = {}

    def note(url: str) -> None:
        # Until a page has been read, an address can only be the connector's own word.
        if not site.pages_read:
            name(url)

    def noted(request: Request) -> tuple[Response, int]:
        note(request.url)
        response, fetch_id = download(request)
        fetched[fetch_id] = list(dict.fromkeys((request.url, response.url)))
        return response, fetch_id

    site = Site(interval.told_in(connector.zone), noted, connector.browser)
    for origin in connector.origins:
        note(origin)
    for thing in connector.navigate(site):
        if not isinstance(thing, Link | Entry):
            raise ConnectorError(
                Message(
                    "invalid_yield",
                    "A connector yields Link or Entry, not {kind}.",
                    kind=type(thing).__name__,
                )
            )
        note(thing.url)
        if isinstance(thing, Entry):
            thing = _without_feed_address(thing, fetched.get(thing.fetch_id, ()))
        yield thing, site.current_interval
    if site.gaps:
        raise site.gaps[0]


def _without_feed_address(entry: Entry, feed_urls: Sequence[str]) -> Entry:
    """Label an entry that bears its feed's address, as asked or as answered. A web page is public."""
    if entry.format not in ("fragment", "html") and any(leads_to_feed(entry.url, url) for url in feed_urls):
        return replace(entry, url=feed_label(feed_urls[-1]))
    return entry
