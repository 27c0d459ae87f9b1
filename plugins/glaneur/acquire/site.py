"""`Site`, the argument through which a connector fetches and pages through its listings."""

import re
from calendar import monthrange
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from datetime import date
from itertools import count
from typing import Unpack

from glaneur.acquire import addresses, feeds, pagination
from glaneur.acquire.intervals import DAY
from glaneur.acquire.intervals import Interval as Interval
from glaneur.acquire.listed import Link
from glaneur.acquire.options import RequestOptions, fill_placeholders, request_for, with_cursor
from glaneur.acquire.page import Page
from glaneur.acquire.request import Request
from glaneur.acquire.response import Response
from glaneur.capture.content import Raw
from glaneur.errors import ConnectorError, GlaneurError, MissingError, NothingFoundError
from glaneur.messages import Message

MAX_PAGES = 500
MAX_EMPTY_PAGES = 4

Download = Callable[[Request], tuple[Response, int]]
"""Returns a good answer and its fetch, or raises."""


class Site:
    def __init__(self, interval: Interval, download: Download, browser: bool = False) -> None:
        self.interval = interval
        self.current_interval = interval
        """The part of the interval that the connector is listing."""
        self.pages_read = 0
        self.gaps: list[GlaneurError] = []
        """Why the listing is not whole, where that did not stop the rest of it."""
        self._download = download
        self._browser = browser

    def days(self) -> Iterator[date]:
        """Yield each local day that the interval touches, the newest first."""
        day = self.interval.last_day
        try:
            while day >= self.interval.first_day:
                self.current_interval = self.interval.on(day)
                yield day
                day -= DAY
        finally:
            self.current_interval = self.interval

    def get(self, url: str | Link, **how: Unpack[RequestOptions]) -> Page:
        """Fetch one listing page, and keep its bytes."""
        if self.pages_read >= MAX_PAGES:
            raise ConnectorError(
                Message(
                    "too_many_pages", "The listing goes on past the limit of {limit} pages.", limit=MAX_PAGES
                )
            )
        response, fetch_id = self._download(request_for(_address(url), how, self._browser))
        self.pages_read += 1
        if reason := response.unfinished:
            self.gaps.append(
                ConnectorError(Message("page_unfinished", "{url}: {reason}", url=response.url, reason=reason))
            )
        return Page(Raw(response.body, response.url, response.content_type), fetch_id, how.get("html"))

    def pages(
        self, url: str | Link, *, next: pagination.PageQuery | None = None, **how: Unpack[RequestOptions]
    ) -> Iterator[Page]:
        """Yield a page, then each one that `next` leads to."""
        url, keys, seen = _address(url), pagination.SeenKeys(), set[tuple[str, bytes | None]]()
        empty = 0
        while True:
            page, request = self.get(url, **how), request_for(url, how, self._browser)
            here = {addresses.canonical(page.url), addresses.canonical(request.url)}
            visit = {(address, request.body) for address in here}
            if visit & seen:
                raise ConnectorError(
                    Message("paging_loop", "The paging loops: it leads back to {url}.", url=page.url)
                )
            page.may_be_empty = bool(seen)
            seen |= visit
            yield page
            step = pagination.next_step(page, next, here) if next else None
            empty = 0 if keys.advances(page) else empty + 1
            if empty and page.may_be_empty and not page.raw.body.strip():
                raise NothingFoundError(
                    Message(
                        "nothing_found_on_next_page",
                        "The paging leads to {url}, which is blank.",
                        url=page.url,
                    )
                )
            # A calendar's "next" link goes on for ever, through months with nothing in them.
            if step is None or empty >= MAX_EMPTY_PAGES:
                return
            if isinstance(step, Mapping):
                how = with_cursor(how, step)
            else:
                url, how = step, {**how, "params": {}}

    def numbered(
        self,
        url: str,
        *,
        start: int = 1,
        step: int = 1,
        first: str | None = None,
        more: pagination.PageQuery | None = None,
        **how: Unpack[RequestOptions],
    ) -> Iterator[Page]:
        """Yield the pages that {page} numbers, until one is missing or empty, or lacks the sign `more`.

        `first` is a plain page that comes before them, such as the one with the "load more" button.
        """
        keys, host = pagination.SeenKeys(), None
        if first:
            yield (host := self.get(first))
            keys.advances(host)
        latest = deque([host] if host else [], maxlen=2)
        for number in count(start, step):
            address, options = fill_placeholders(url, how, page=number)
            later = bool(first) or number != start
            try:
                page = self.get(address, **options)
            except MissingError:
                if later and not (more and number != start):
                    return
                raise
            page.may_be_empty = later
            if host and b"<head" not in page.raw.body[:2000].lower():
                page.host_url = host.url
            yield page
            if keys.repeats(page) and pagination.is_past_the_pager(latest, address):
                return
            latest.append(page)
            if not keys.advances(page) or (more and not pagination.says_more(page, more)):
                return

    def months(self, url: str, *, ahead: int = 12, **how: Unpack[RequestOptions]) -> Iterator[Page]:
        """Yield this month's page and those `ahead`. Fills in {year}, {month}, {first} and {last}."""
        today, texts, gave = self.interval.end, list[str](), False
        for later in range(ahead + 1):
            year, month = divmod(today.year * 12 + today.month - 1 + later, 12)
            first = date(year, month + 1, 1)
            last = first.replace(day=monthrange(year, first.month)[1])
            address, options = fill_placeholders(
                url, how, year=year, month=first.month, first=first, last=last
            )
            try:
                page = self.get(address, **options)
            except MissingError:
                continue
            page.may_be_empty = True
            yield page
            texts.append(pagination.page_text(page))
            if page.found == set():
                pagination.refuse_block_page(page)
            gave = gave or page.found != set()
        # Two months may hold the same long exhibition. All of them alike means that the month is ignored.
        if gave and len(texts) > 1 and len(set(texts)) == 1:
            raise ConnectorError(
                Message(
                    "months_alike",
                    "The calendar does not advance: every month of {url} is the same page.",
                    url=url,
                )
            )
        if not gave:
            raise NothingFoundError(
                Message(
                    "nothing_found_in_months",
                    "Expected something in the {count} months of {url}, and found nothing.",
                    count=ahead + 1,
                    url=url,
                )
            )

    def sitemap(
        self, url: str, *, match: str = "", sitemaps: str = "", format: str = "html"
    ) -> Iterator[Link]:
        """Yield the addresses that hold the pattern `match`. Of an index, read those that hold `sitemaps`."""
        waiting, seen, found = deque([url]), {url}, 0
        while waiting:
            address = waiting.popleft()
            try:
                sitemap = feeds.parse_sitemap(self.get(address, browser=False).raw)
            except MissingError as error:
                self.gaps.append(error)
                continue
            for child in sitemap.onward:
                if child not in seen and re.search(sitemaps, child):
                    seen.add(child)
                    waiting.append(child)
            links = _matching(sitemap.links, match, format)
            found += len(links)
            yield from links
        if not found and not self.gaps:
            raise NothingFoundError(
                Message(
                    "nothing_found_in_sitemap",
                    "Expected addresses that match {pattern!r} in {url}, and found none.",
                    pattern=match,
                    url=url,
                )
            )

    def feed(self, url: str, *, match: str = "", format: str = "html") -> Iterator[Link]:
        """Yield the links of an RSS or Atom feed, through its next pages or those that {page} numbers."""
        following: list[str] = []
        pages = (
            self.numbered(url, browser=False)
            if "{page}" in url
            else self.pages(url, next=lambda _: next(iter(following), None), browser=False)
        )
        with feeds.paths_hidden():
            for page in pages:
                feed = feeds.parse_feed(page.raw)
                following[:] = feed.onward
                yield from _matching(page.take(feed.links), match, format)


def _address(url: str | Link) -> str:
    return url.url if isinstance(url, Link) else url


def _matching(links: list[Link], match: str, format: str) -> list[Link]:
    return [replace(link, format=format) for link in links if re.search(match, link.url)]
