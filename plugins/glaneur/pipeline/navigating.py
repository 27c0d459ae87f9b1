"""Runs a connector's function against its site."""

from collections.abc import Callable, Iterator
from zoneinfo import ZoneInfo

from glaneur.acquire.connector import Connector
from glaneur.acquire.listed import Entry, Link
from glaneur.acquire.recognition import recognise
from glaneur.acquire.request import Request
from glaneur.acquire.response import Response
from glaneur.acquire.site import Download, Interval, Site
from glaneur.errors import ConnectorError
from glaneur.pipeline.job import OUTAGES, Job
from glaneur.store.entries import known_entries
from glaneur.store.listings import Listed


def walk(
    connector: Connector, interval: Interval, download: Download, name: Callable[[str], None]
) -> Iterator[Link | Entry]:
    """Yield what a connector finds. `name` is told the addresses that it gives on its own word."""

    def note(url: str) -> None:
        # Until a page has been read, an address can only be the connector's own word.
        if not site.pages_read:
            name(url)

    def noted(request: Request) -> tuple[Response, int]:
        note(request.url)
        return download(request)

    zone = ZoneInfo(connector.timezone or "UTC")
    site = Site(Interval(*(moment.astimezone(zone) for moment in interval)), noted, connector.browser)
    for origin in connector.origins:
        note(origin)
    for thing in connector.navigate(site):
        if not isinstance(thing, Link | Entry):
            raise ConnectorError(f"A connector yields Link or Entry, not {type(thing).__name__}.")
        note(thing.url)
        yield thing
    if site.gaps:
        raise site.gaps[0]


def navigate(job: Job, interval: Interval) -> Iterator[Listed]:
    """Entries with no lasting id come last, since only the whole listing shows which documents they are."""
    nameless: list[Entry] = []
    failure = None
    try:
        for thing in walk(
            job.connector, interval, lambda request: job.download(request, "listing"), job.transport.name
        ):
            if isinstance(thing, Entry) and thing.provisional:
                nameless.append(thing)
            else:
                yield as_listed(thing)
    except OUTAGES:
        raise
    except Exception as error:
        failure = error
    if nameless:
        yield from map(as_listed, recognise(nameless, known_entries(job.db, job.run.site)))
    if failure:
        raise failure


def as_listed(thing: Link | Entry) -> Listed:
    listed = Listed(thing.key, thing.url, thing.format, content_hash=thing.content_hash)
    return (
        listed._replace(fetch_id=thing.fetch_id, locator=thing.locator)
        if isinstance(thing, Entry)
        else listed
    )
