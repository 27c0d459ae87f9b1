"""Finds a listing's next page, and tells its end from paging that has gone wrong."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from glaneur.acquire import addresses
from glaneur.acquire.cards import shown_text
from glaneur.acquire.page import Page
from glaneur.acquire.recognition import digest
from glaneur.acquire.symptoms import symptom
from glaneur.capture.json_entry import pick
from glaneur.errors import CaptureError, ConnectorError, DoubtfulPageError
from glaneur.messages import Message

PageQuery = str | Callable[[Page], Any]
"""A CSS selector, a JSON pointer (it starts with /), or a function of the page."""


class SeenKeys:
    """What the pages of one listing have given so far."""

    def __init__(self) -> None:
        self.keys: set[str] = set()

    def repeats(self, page: Page) -> bool:
        return bool(page.found and page.found <= self.keys)

    def advances(self, page: Page) -> bool:
        """Say whether the page gave anything. One that gave only what came before is an error."""
        found = {digest(page_text(page))} if page.found is None else page.found
        if found and found <= self.keys:
            raise ConnectorError(
                Message(
                    "paging_stalled", "The paging stops advancing: {url} holds nothing new.", url=page.url
                )
            )
        if not found:
            refuse_block_page(page)
        self.keys |= found
        return bool(found)


def page_text(page: Page) -> str:
    """Return what a page says, less the tokens that its markup may renew each time."""
    if page.raw.body.lstrip()[:1] not in (b"{", b"["):
        try:
            return shown_text(page.html)
        except CaptureError:
            pass
    return page.raw.body.decode(errors="replace")


def refuse_block_page(page: Page) -> None:
    if symptom("", page_text(page)) == "blocked":
        raise DoubtfulPageError(
            Message("listing_blocked", "{url} looks like a block or maintenance page.", url=page.url)
        )


def says_more(page: Page, query: PageQuery) -> bool:
    if callable(query):
        return bool(query(page))
    return bool(pick(page.json, query) if query.startswith("/") else page.select(query))


def is_past_the_pager(latest: Sequence[Page], url: str) -> bool:
    """Say whether the last page was linked to, and links to no `url` itself."""
    return len(latest) > 1 and _links_to(latest[-2], latest[-1].url) and not _links_to(latest[-1], url)


def _links_to(page: Page, url: str) -> bool:
    try:
        targets = page.targets(page.select("a[href]"))
    except CaptureError:
        return False
    return addresses.canonical(url) in map(addresses.canonical, targets.values())


def next_step(page: Page, query: PageQuery, here: set[str]) -> str | Mapping[str, Any] | None:
    """Return the next page's address, or the cursor that leads to it."""
    if callable(query) or query.startswith("/"):
        step = query(page) if callable(query) else pick(page.json, query)
        if isinstance(step, Mapping) or not step:
            return step or None
        href = str(getattr(step, "url", step))
        urls = [addresses.resolve(href, page.url) or href]
    else:
        urls = list(page.targets(page.select(query)).values())
    # A last page often keeps its "next" link, pointed at itself.
    return next((url for url in urls if addresses.canonical(url) not in here), None)
