"""A listing page, as a connector sees it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

from cssselect import SelectorError
from lxml.html import HtmlElement, document_fromstring

from glaneur.acquire import addresses
from glaneur.acquire.cards import cards_of, shown_text
from glaneur.acquire.listed import Entry, Link, checked_key, entry_url
from glaneur.acquire.recognition import digest, recognisable
from glaneur.capture import fragment
from glaneur.capture.content import Raw
from glaneur.capture.json_entry import parse_json, pick
from glaneur.errors import CaptureError, ConnectorError, NothingFoundError
from glaneur.messages import Message
from glaneur.store.masking import mask

Found = TypeVar("Found", Link, Entry)
Member = str | Callable[[Any], Any]
"""The name of a member of an object, a JSON pointer into it, or a function of it."""
NO_ADDRESS = re.compile(r"^$|^#(?![/!])|\{\{|\$\{")
"""Nothing, a place on the page, or a blank that a script is yet to fill in."""


class Page:
    def __init__(self, raw: Raw, fetch_id: int, html: str | None = None) -> None:
        self.url, self.raw, self.fetch_id = raw.url, raw, fetch_id
        self.host_url = raw.url
        """The page that a "load more" answer is put into, and that its links are relative to."""
        self.may_be_empty = False
        """Set by the paging, for a page that may lie past the end."""
        self.found: set[str] | None = None
        """The keys of what the connector took from it, if it looked."""
        self._html_pointer = html

    @cached_property
    def html(self) -> HtmlElement:
        try:
            return fragment.parse_listing(self.raw, self._html_pointer)
        except CaptureError:
            # Past the end, "load more" calls answer with nothing, "0" or a few words.
            if self.may_be_empty and len(self.raw.body.strip()) < 80:
                return document_fromstring("<html><body></body></html>")
            raise

    @cached_property
    def json(self) -> Any:
        return parse_json(self.raw)

    def select(self, selector: str) -> list[HtmlElement]:
        try:
            return self.html.cssselect(selector)
        except SelectorError as error:
            raise ConnectorError(
                Message(
                    "invalid_selector",
                    "{selector!r} is not a CSS selector: {cause}.",
                    selector=selector,
                    cause=error,
                )
            ) from error

    def targets(self, elements: Iterable[HtmlElement]) -> dict[HtmlElement, str]:
        """Return the web address of each element that leads to another page."""
        declared = self.html.find(".//base[@href]")
        base = declared is not None and addresses.resolve(declared.attrib["href"], self.url)
        hrefs = {element: _href(element) for element in elements}
        return {
            element: url
            for element, href in hrefs.items()
            if not NO_ADDRESS.search(href) and (url := addresses.resolve(href, base or self.host_url))
        }

    def links(
        self, selector: str, *, match: str = "", format: str = "html", optional: bool = False
    ) -> list[Link]:
        """Return the links that a CSS selector finds, and whose address holds the pattern `match`."""
        elements = self.select(selector)
        links = {
            element: Link(url, format=format)
            for element, url in self.targets(elements).items()
            if re.search(match, url)
        }
        texts = defaultdict(set)
        for element, card in cards_of({element: link.key for element, link in links.items()}).items():
            texts[links[element].key].add(shown_text(card))
        distinct = {link.key: link for link in links.values()}
        hashed = [
            replace(link, content_hash=digest(sorted(texts[key])) if any(texts[key]) else None)
            for key, link in distinct.items()
        ]
        return self.take(hashed, None if optional else _no_links(selector, self.url, len(elements), match))

    def items(self, selector: str, *, under: str | None = None, optional: bool = False) -> list[Entry]:
        """Return each element as a document. `under` selects the headings, such as days, that group them."""
        items, headings = set(self.select(selector)), set(self.select(under) if under else ())
        entries, above = [], {}
        for position, element in enumerate(self.html.iter()):
            if element in headings:
                above = {position: element}
            elif element in items and shown_text(element) and not element.xpath("self::tr[not(td)]"):
                capture = fragment.capture_item([element, *above.values()], self.url)
                figures = re.findall(r"\d+", capture.body)
                alike = [(capture.body,), *((capture.heading, *figures[:most]) for most in (9, 3, 1, 0))]
                place = fragment.locator([position, *above], self._html_pointer)
                content_hash = recognisable((capture.body, capture.images), alike)
                key = digest(capture.body)[:32]
                entries.append(
                    Entry(mask(self.host_url), key, "fragment", self.fetch_id, place, content_hash, True)
                )
        if_none = Message(
            "nothing_found_items",
            "Expected items at {selector!r} on {url}, and found nothing.",
            selector=selector,
            url=self.url,
        )
        return self.take(entries, None if optional else if_none)

    def json_links(
        self, pointer: str, *, url: Member, key: Member | None = None, format: str = "html"
    ) -> list[Link]:
        """Return a link for each object of the array at a JSON pointer."""
        links = [
            Link(
                addresses.resolve(href := str(self._member(one, url)), self.host_url) or href,
                checked_key(self._member(one, key)) if key else "",
                format,
                digest(one),
            )
            for one in self._objects(pointer)
        ]
        return self.take(links)

    def entries(self, pointer: str, *, key: Member, format: str, url: Member | None = None) -> list[Entry]:
        """Return each object of the array at a JSON pointer as a document."""
        entries = [
            Entry(
                url=entry_url(str((url and _read(one, url)) or ""), self.url),
                key=checked_key(self._member(one, key)),
                format=format,
                fetch_id=self.fetch_id,
                locator=f"{pointer}/{index}",
                content_hash=digest(one),
            )
            for index, one in enumerate(self._objects(pointer))
        ]
        return self.take(entries)

    def take(self, things: list[Found], if_none: Message | None = None) -> list[Found]:
        """Record what the page gave, for the paging to see. With `if_none`, finding nothing is an error."""
        self.found = (self.found or set()) | {thing.key for thing in things}
        if not things and if_none and not self.may_be_empty:
            raise NothingFoundError(if_none)
        return things

    def _objects(self, pointer: str) -> list[dict[str, Any]]:
        array = pick(self.json, pointer) if pointer else self.json
        if not isinstance(array, list) or not all(isinstance(entry, dict) for entry in array):
            raise ConnectorError(
                Message(
                    "json_array_missing",
                    "Expected an array of objects at {pointer!r} in {url}.",
                    pointer=pointer,
                    url=self.url,
                )
            )
        return array

    def _member(self, one: dict[str, Any], member: Member) -> Any:
        if (value := _read(one, member)) in (None, ""):
            raise ConnectorError(
                Message(
                    "json_member_missing",
                    "Expected a member {member} in each entry of {url}.",
                    member=repr(member),
                    url=self.url,
                )
            )
        return value


def _no_links(selector: str, url: str, elements: int, match: str) -> Message:
    if not elements:
        return Message(
            "nothing_found_links",
            "Expected links at {selector!r} on {url}, and found nothing.",
            selector=selector,
            url=url,
        )
    if match:
        return Message(
            "nothing_found_matching",
            "Expected links at {selector!r} on {url}, and found {count} elements, none with an "
            "address that matches {pattern!r}.",
            selector=selector,
            url=url,
            count=elements,
            pattern=match,
        )
    return Message(
        "nothing_found_with_address",
        "Expected links at {selector!r} on {url}, and found {count} elements, none with a web"
        " address in href.",
        selector=selector,
        url=url,
        count=elements,
    )


def _href(element: HtmlElement) -> str:
    """Return the address that an element links to.

    A card that a script makes clickable keeps its address in a data attribute.
    """
    return str(element.get("href", element.get("data-href", element.get("data-url", "")))).strip()


def _read(one: dict[str, Any], member: Member) -> Any:
    return member(one) if callable(member) else pick(one, member)
