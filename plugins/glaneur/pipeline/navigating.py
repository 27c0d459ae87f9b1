"""Runs a connector's function against its site."""

from collections.abc import Iterator

from glaneur.acquire.listed import Entry, Link
from glaneur.acquire.page import Page
from glaneur.acquire.request import Request
from glaneur.acquire.site import Interval, Site
from glaneur.capture.content import Raw
from glaneur.errors import ConnectorError
from glaneur.pipeline.job import Job
from glaneur.store.listings import Listed


def navigate(job: Job, interval: Interval) -> Iterator[Listed]:
    def note(url: str) -> None:
        # Until a page has been read, an address can only be the connector's own word.
        if not site.pages_read:
            job.transport.name(url)

    def open_page(url: str) -> Page:
        note(url)
        response, fetch_id = job.download(Request(url, render=job.connector.browser), "listing")
        return Page(Raw(response.body, response.url, response.content_type), fetch_id)

    site = Site(interval, open_page)
    for origin in job.connector.origins:
        note(origin)
    for thing in job.connector.navigate(site):
        if not isinstance(thing, Link | Entry):
            raise ConnectorError(f"A connector yields Link or Entry, not {type(thing).__name__}.")
        note(thing.url)
        yield as_listed(thing)


def as_listed(thing: Link | Entry) -> Listed:
    place = (thing.fetch_id, thing.locator) if isinstance(thing, Entry) else (None, None)
    return Listed(thing.key, thing.url, thing.format, *place, thing.content_hash)
