"""Finds the part of a listing that belongs to each link: its card, or its row."""

import re
from collections.abc import Mapping

from lxml.html import HtmlElement

from glaneur.capture.words import tidy

ROWS = frozenset({"li", "tr", "article"})
CARD = re.compile(r"(?:^|[\s_-])(?:card|item|teaser|entry|tile)(?:$|\s)", re.I)
SHOWN = ".//text()[not(ancestor::script or ancestor::style or ancestor::template or ancestor::noscript)]"


def shown_text(element: HtmlElement) -> str:
    return tidy(" ".join(element.xpath(SHOWN)))


def owners_of(links: Mapping[HtmlElement, str]) -> dict[HtmlElement, str | None]:
    """Return the one document that each ancestor of a link leads to, or None where it leads to several."""
    owners: dict[HtmlElement, str | None] = {}
    for element, key in links.items():
        for ancestor in (element, *element.iterancestors()):
            if ancestor in owners and owners[ancestor] in (key, None):
                break
            owners[ancestor] = None if ancestor in owners else key
    return owners


def cards_of(links: Mapping[HtmlElement, str]) -> dict[HtmlElement, HtmlElement]:
    """Return the card of each link.

    `links` gives each element's document. A link whose card cannot be told is left out.
    """
    owners = owners_of(links)
    own = {element: [element, *(up for up in element.iterancestors() if owners[up])] for element in links}
    # A link that is alone under its date or in its section takes no more than its fellows do.
    reach: dict[tuple[object, ...], int] = {}
    paths = {element: tuple(up.tag for up in element.iterancestors()) for element in links}
    for element, chain in own.items():
        if chain[-1].getparent() is not None:
            reach[paths[element]] = min(len(chain), reach.get(paths[element], len(chain)))
    cards = {}
    for element, chain in own.items():
        within = chain[: reach.get(paths[element])]
        marked = (up for up in within if up.tag in ROWS or CARD.search(up.get("class", "")))
        card = next(marked, within[-1] if paths[element] in reach else None)
        if card is not None:
            cards[element] = card
    return cards
