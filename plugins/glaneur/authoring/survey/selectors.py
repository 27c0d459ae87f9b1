"""Finds a short CSS selector for some elements, of the kind that outlasts a site's small changes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from lxml.html import HtmlElement

from glaneur.capture.fragment import HEADINGS

LEVELS = 7
MEANINGFUL_TAGS = frozenset(
    {*HEADINGS, "main", "article", "li", "tr", "td", "dt", "figure", "section", "table"}
)
NAME = re.compile(r"[A-Za-z_][A-Za-z_-]{1,70}")
UNSTABLE_CLASS = re.compile(
    r"(?:^|[-_])(?:active|current|selected|first|last|odd|even|hidden|visible|loaded|past|upcoming|featured|"
    r"sold|free|new)(?:$|[-_])|^(?:is|has|category|cat|tag|status|css|sc|jsx|svelte)-|[a-z][A-Z][a-z]?[A-Z]"
)
STYLING_CLASS = re.compile(
    r"(?:col|row|flex|grid|text|bg|font|[mpwhd][trblxy]?|u|no|justify|items|align|border|rounded|hover)(?:-|$)"
    r"|(?:block|inner|clearfix|cf|relative|absolute|group|container|wrapper|btn|button)$"
)
MEANING = re.compile(r"title|titre|titel|card|item|teaser|list|tile|result", re.I)
INCIDENTAL = re.compile(r"img|image|thumb|more|btn|button", re.I)


def classes(element: HtmlElement) -> list[str]:
    """Return an element's classes, less those of one item, of a passing state or of a build tool."""
    return [
        name
        for name in element.get("class", "").split()
        if NAME.fullmatch(name) and not UNSTABLE_CLASS.search(name)
    ]


def names(element: HtmlElement) -> list[str]:
    """Return the simple selectors that fit an element: its classes, its id and its tag."""
    found = [f".{name}" for name in classes(element)[:8]]
    found += [f"#{element.get('id')}"] if NAME.fullmatch(element.get("id", "")) else []
    return found + ([str(element.tag)] if element.tag in MEANINGFUL_TAGS else [])


def selectors(element: HtmlElement) -> Iterator[str]:
    """Yield candidate selectors for an element, alone and under its ancestors."""
    tag = str(element.tag) if re.fullmatch(r"[a-z][a-z\d-]*", str(element.tag)) else "*"
    own = [tag, *(f"{tag}.{name}" for name in classes(element)[:8])]
    if tag == "a":
        own += [f"a:has({child.tag!s})" for child in element if child.tag in (*HEADINGS, "img")]
    yield from own
    ancestors = [up for up in element.iterancestors() if up.tag not in ("html", "body")]
    near = [(level, name) for level, up in enumerate(ancestors[:2]) for name in names(up)]
    for level, up in enumerate(ancestors):
        for name in names(up) if level < LEVELS or up.tag == "main" or up.get("id") else ():
            yield from (f"{name} {last}" for last in own)
            yield from (f"{name} {inner} {tag}" for inner_level, inner in near if inner_level < level)
            if name == "td":
                yield f"td:nth-child({len(up.xpath('preceding-sibling::*')) + 1}) {tag}"
            if level == 0:
                yield f"{name} > {tag}"


def matches(elements: Sequence[HtmlElement], wanted: Sequence[HtmlElement]) -> dict[str, list[HtmlElement]]:
    """Return, for each selector that fits some of the `wanted`, about which of the `elements` it selects."""
    proposed = {selector for element in (*wanted[:20], *wanted[-20:]) for selector in selectors(element)}
    found = defaultdict(list)
    for element in elements:
        for selector in proposed.intersection(selectors(element)):
            found[selector].append(element)
    return found


def selector_cost(selector: str, vocabulary: str) -> float:
    """Return a selector's cost. The cheapest is short, and names what things are, not how they look."""
    words = re.findall(r"[.#]([\w-]+)", selector)
    return (
        selector.count(" ")
        + len(selector) / 25
        + 3 * (":" in selector)
        + 2 * sum(bool(STYLING_CLASS.match(word)) for word in words)
        + 1.5 * bool(INCIDENTAL.search(selector))
        + 3 * (not words and not re.search(r"article|main|h\d", selector))
        - 1.5 * any(re.search(vocabulary, word, re.I) for word in words)
        - 1.0 * bool(MEANING.search(selector) or re.search(r"\bh\d|article", selector))
    )
