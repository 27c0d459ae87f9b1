"""A page's JSON-LD and microdata, as one flat list of schema.org things."""

import json
import math
import re
from collections.abc import Iterator
from html import unescape
from itertools import takewhile
from typing import Any

from lxml.etree import XPath
from lxml.html import HtmlElement

from glaneur.capture.words import tidy

DEEPEST = 8
# These describe the site's machinery, or change while the page does not.
IGNORED_KEYS = {"@context", "potentialAction", "dateModified", "validFrom", "interactionStatistic", "review"}
IGNORED_TYPES = {"BreadcrumbList", "SiteNavigationElement", "WPHeader", "WPFooter", "WPSideBar", "ListItem"}
VALUE_ATTRIBUTES = ("content", "datetime", "src")
TOP_SCOPES = XPath("/descendant::*/@itemscope/parent::*[not(@itemprop)]")
PROPERTIES = XPath("/descendant::*[@itemprop]")
MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|\\n")


def structured_data(root: HtmlElement) -> list[dict[str, Any]]:
    things = [thing for document in _json_ld(root) for thing in _things(_storable(document, DEEPEST))]
    if tops := TOP_SCOPES(root):
        leading = _leading_to_properties(root)
        things += [_item(top, DEEPEST, leading) for top in tops]
    return [thing for thing in things if len(thing) > 1 and not IGNORED_TYPES & set(types_of(thing))]


def types_of(thing: dict[str, Any]) -> list[str]:
    return [re.split("[/:#]", str(name))[-1] for name in listed(thing.get("@type"))]


def listed(value: Any) -> list[Any]:
    """Return a value as a list, since any schema.org property may hold one value or several."""
    return value if isinstance(value, list) else [] if value is None else [value]


def _json_ld(root: HtmlElement) -> Iterator[Any]:
    for script in root.iter("script"):
        if "ld+json" in script.get("type", "").lower():
            text = script.text or ""
            start = re.search(r"\{|\[\s*\{", text)
            try:
                yield json.JSONDecoder(strict=False).raw_decode(text, start.start() if start else 0)[0]
            except (ValueError, RecursionError):
                continue


def _things(document: Any) -> Iterator[dict[str, Any]]:
    for thing in listed(document):
        if isinstance(thing, dict):
            yield from _things(thing["@graph"]) if "@graph" in thing else [thing]


def _storable(value: Any, depth: int) -> Any:
    if isinstance(value, str):
        return tidy(MARKUP.sub(" ", unescape(value)))
    if isinstance(value, dict | list) and depth == 0:
        return None
    if isinstance(value, dict):
        return {tidy(k): _storable(v, depth - 1) for k, v in value.items() if k not in IGNORED_KEYS}
    if isinstance(value, list):
        return [_storable(item, depth - 1) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _leading_to_properties(root: HtmlElement) -> set[HtmlElement]:
    """Return the elements that have a property or hold one. A scope is often the whole body."""
    leading: set[HtmlElement] = set()
    for element in PROPERTIES(root):
        leading.update([element, *takewhile(lambda one: one not in leading, element.iterancestors())])
    return leading


def _item(scope: HtmlElement, depth: int, leading: set[HtmlElement]) -> dict[str, Any]:
    values: dict[str, list[Any]] = {"@type": [tidy(scope.get("itemtype", "")).rpartition("/")[2]]}
    waiting = [(child, depth) for child in reversed(scope) if child in leading]
    while waiting:
        element, room = waiting.pop()
        nested = element.get("itemscope") is not None
        names = set(tidy(element.get("itemprop", "")).split()) - IGNORED_KEYS
        if names and room:
            value = (
                _item(element, room - 1, leading)
                if nested
                else _property(element, linked="name" not in names)
            )
            for name in sorted(names):
                values.setdefault(name, []).append(value)
        if not nested and room:
            waiting += [(child, room - bool(names)) for child in reversed(element) if child in leading]
    return {name: found[0] if len(found) == 1 else found for name, found in values.items()}


def _property(element: HtmlElement, linked: bool) -> str:
    given = (element.get(name) for name in (*VALUE_ATTRIBUTES, *["href"] * linked))
    return tidy(next(filter(None, given), None) or " ".join(element.itertext()))
