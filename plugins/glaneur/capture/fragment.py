"""Captures one item of a list page, for sites whose items have no page of their own."""

from collections.abc import Sequence
from copy import deepcopy
from itertools import takewhile

from jsonpointer import resolve_pointer
from lxml.html import Element, HtmlElement

from glaneur.capture.abridge import abridge
from glaneur.capture.content import Capture, Raw
from glaneur.capture.json_entry import parse_json
from glaneur.capture.layout import lay_out
from glaneur.capture.markup import absolute, parse_html
from glaneur.capture.memo import once_per_blob
from glaneur.capture.pictures import rank_pictures
from glaneur.capture.structured import structured_data
from glaneur.capture.words import tidy
from glaneur.errors import CaptureError
from glaneur.messages import Message

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
NAMED = " or ".join(f"contains(@class, '{word}')" for word in ("title", "titre", "titel", "summary", "name"))
TITLES = (f".//*[{NAMED}]", ".//h1 | .//h2 | .//h3 | .//h4 | .//h5 | .//h6", ".//strong | .//b | .//a")


def parse_listing(raw: Raw, pointer: str | None = None) -> HtmlElement:
    """Parse a page, or the HTML that a JSON pointer locates. "Load more" calls answer with either."""
    if pointer is None:
        return parse_html(raw)
    missing = object()
    markup = resolve_pointer(parse_json(raw), pointer, missing) or ""
    pieces = markup if isinstance(markup, list) else [markup]
    if not all(isinstance(piece, str) for piece in pieces):
        raise CaptureError(
            Message(
                "json_html_missing", "Expected HTML at {pointer!r} in {url}.", pointer=pointer, url=raw.url
            )
        )
    body = f"<html><body>{''.join(pieces)}".encode(errors="replace")
    return parse_html(Raw(body, raw.url, "text/html; charset=utf-8"))


def locator(positions: Sequence[int], pointer: str | None) -> str:
    """Return an item's locator: its place among the page's elements, then that of the heading above it."""
    return ",".join(map(str, positions)) + ("" if pointer is None else f" {pointer}")


def capture_fragment(raw: Raw) -> Capture:
    if not raw.locator:
        raise CaptureError(
            Message("fragment_as_document", "A fragment is part of a list: use `page.items` in a connector.")
        )
    positions, wrapped, pointer = raw.locator.partition(" ")
    elements = _elements(raw, pointer if wrapped else None)
    return capture_item([elements[int(position)] for position in positions.split(",")], raw.url)


def extent(item: HtmlElement) -> list[HtmlElement]:
    """Return an item's elements. A heading takes what follows it, up to the next of its rank or above."""
    if item.tag not in HEADINGS:
        return [item]
    ends = HEADINGS[: HEADINGS.index(item.tag) + 1]
    return [item, *takewhile(lambda one: one.tag not in ends, item.itersiblings("*"))]


def capture_item(parts: Sequence[HtmlElement], url: str) -> Capture:
    """Capture one item of a list. `parts` is the item, then the heading that it is listed under, if any."""
    root, body = Element("html"), Element("body")
    root.append(body)
    item = Element("div")
    item.extend(map(deepcopy, extent(parts[0])))
    for part in (*map(deepcopy, parts[1:]), item if len(item) > 1 else item[0]):
        part.tail = None
        for cell in part.iter("td", "th"):
            cell.tag = "div"
        body.append(Element("div"))
        body[-1].append(part)
    layout = lay_out(root)
    lines = [line.text for line in layout.lines]
    titles = (tidy(one.text_content()) for path in TITLES for one in body[-1][0].xpath(path))
    heading = next(filter(None, (*titles, *lines[len(parts) - 1 :])), "")
    pictures = ((0, element) for _, element, _ in layout.pictures)
    return Capture(
        url=url,
        title=heading,
        heading=heading,
        text=abridge(lines, 0) if lines else "",
        body="\n".join(lines),
        images=rank_pictures(pictures, [], heading, url),
        structured=structured_data(root),
        language=tidy(parts[0].getroottree().getroot().get("lang", "")).lower()[:12],
        places=[tidy(element.text_content())[:120] for _, element in layout.places[:2]],
        links={to: tidy(link.words)[:120] for link in layout.links if (to := absolute(link.href, url))},
    )


@once_per_blob
def _elements(raw: Raw, pointer: str | None) -> list[HtmlElement]:
    return list(parse_listing(raw, pointer).iter())
