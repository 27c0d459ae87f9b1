"""The one argument of a connector: its way to the site."""

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import NamedTuple

from glaneur.acquire import addresses
from glaneur.acquire.listed import Link
from glaneur.acquire.page import Page
from glaneur.errors import ConnectorError

MAX_PAGES = 500


class Interval(NamedTuple):
    """The time that a run stands for: from `start`, up to but not including `end`."""

    start: datetime
    end: datetime


class Site:
    def __init__(self, interval: Interval, open_page: Callable[[str], Page]) -> None:
        self.interval = interval
        self.pages_read = 0
        self._open_page = open_page

    def get(self, url: str | Link) -> Page:
        """Fetch one listing page, and keep its bytes."""
        if self.pages_read >= MAX_PAGES:
            raise ConnectorError(f"The listing goes on past the limit of {MAX_PAGES} pages.")
        page = self._open_page(url.url if isinstance(url, Link) else url)
        self.pages_read += 1
        return page

    def pages(self, url: str | Link, *, next: str | None = None) -> Iterator[Page]:
        """Yield a page, then each one that the CSS selector `next` leads to."""
        seen: set[str] = set()
        while True:
            page = self.get(url)
            here = {addresses.canonical(page.url), (url if isinstance(url, Link) else Link(url)).key}
            if here & seen:
                raise ConnectorError(f"The paging loops: {next!r} leads back to {page.url}.")
            seen |= here
            yield page
            # A last page often keeps its "next" link, pointed at itself.
            onward = (
                [link for link in page.links(next, optional=True) if link.key not in here] if next else []
            )
            if not onward:
                return
            url = onward[0]
