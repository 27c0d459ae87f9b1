"""A listing page, as a connector sees it."""

import hashlib
import json
from functools import cached_property
from typing import Any

from cssselect import SelectorError
from jsonpointer import resolve_pointer
from lxml.html import HtmlElement

from glaneur.acquire import addresses
from glaneur.acquire.listed import Entry, Link, checked_key
from glaneur.capture.content import Raw
from glaneur.capture.json_entry import parse_json
from glaneur.capture.markup import parse_html
from glaneur.errors import ConnectorError


class Page:
    def __init__(self, raw: Raw, fetch_id: int) -> None:
        self.url = raw.url
        self._raw = raw
        self._fetch_id = fetch_id

    @cached_property
    def html(self) -> HtmlElement:
        return parse_html(self._raw)

    @cached_property
    def json(self) -> Any:
        return parse_json(self._raw)

    def links(self, selector: str, *, format: str = "html", optional: bool = False) -> list[Link]:
        """Return the links that a CSS selector finds. Finding none is an error, unless `optional`."""
        try:
            elements = self.html.cssselect(selector)
        except SelectorError as error:
            raise ConnectorError(f"{selector!r} is not a CSS selector: {error}.") from error
        declared_base = self.html.find(".//base[@href]")
        base = declared_base is not None and addresses.resolve(declared_base.attrib["href"], self.url)
        hrefs = (element.get("href", "").strip() for element in elements)
        urls = (addresses.resolve(href, base or self.url) for href in hrefs if href[:1] not in ("", "#"))
        links = {link.key: link for link in (Link(url, format=format) for url in urls if url)}
        if not links and not optional:
            found = f"{len(elements)} elements, none with a web address in href" if elements else "nothing"
            raise ConnectorError(f"Expected links at {selector!r} on {self.url}, and found {found}.")
        return list(links.values())

    def entries(self, pointer: str, *, key: str, format: str, url: str | None = None) -> list[Entry]:
        """Return the objects of the array at a JSON pointer. `key` and `url` name a member of each."""
        array = resolve_pointer(self.json, pointer, None)
        if not isinstance(array, list) or not all(isinstance(entry, dict) for entry in array):
            raise ConnectorError(f"Expected an array of objects at {pointer!r} in {self.url}.")
        if not all(key in entry for entry in array):
            raise ConnectorError(f"Expected a member {key!r} in each entry of {self.url}.")
        return [
            Entry(
                url=addresses.resolve(str(entry.get(url) or ""), self.url) or self.url,
                key=checked_key(entry[key]),
                format=format,
                fetch_id=self._fetch_id,
                locator=f"{pointer}/{index}",
                content_hash=hashlib.sha256(json.dumps(entry, sort_keys=True).encode()).hexdigest(),
            )
            for index, entry in enumerate(array)
        ]
