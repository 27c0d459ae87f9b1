"""One walk of the tree, which gives the visible lines and the regions that hold them."""

import re
from dataclasses import dataclass, field

from lxml import etree
from lxml.html import HtmlElement

from glaneur.capture.words import tidy

BLOCKS = frozenset((
    "address", "article", "aside", "blockquote", "body", "br", "button", "center", "dd", "details", "dialog",
    "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5",
    "h6", "header", "hr", "legend", "li", "main", "nav", "ol", "p", "pre", "section", "summary", "table",
    "tr", "ul",
))  # fmt: skip
# Not the head itself: where <body> is left out, libxml2 puts <main> and its like there.
UNSEEN = frozenset((
    "title", "script", "style", "template", "svg", "select", "textarea", "iframe", "object", "video",
    "audio", "canvas", "del", "s", "strike",
))  # fmt: skip
# Other inline elements are usually laid out apart from their neighbours, by the style sheet.
WITHIN_WORDS = frozenset(["b", "strong", "i", "em", "u", "sup", "sub", "font", "mark", "abbr", "wbr"])
HIDDEN_STYLE = re.compile(r"display\s*:\s*none", re.I)
HIDDEN_CLASSES = frozenset(("sr-only", "screen-reader-text", "visually-hidden", "w-condition-invisible"))
HIDDEN_UNLESS_WIDE = frozenset(("hidden", "hide", "d-none"))
PLACE_CLASS = re.compile(r"(?<![a-z])(?:venue|lieux?|location|place|ort|spielort)(?![a-z])")
PLACE_ICON = re.compile(r"map-?(?:marker|pin)|geo-alt")
WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-]")


@dataclass(slots=True)
class Line:
    text: str
    linked: int
    """How many of its characters are in links."""
    level: int
    """1 to 6 in a heading, else 0."""
    bold: bool = False


@dataclass(slots=True, eq=False)
class Region:
    """An element, and the lines from `start` up to `end` that it holds."""

    element: HtmlElement
    start: int
    end: int
    parent: "Region | None"
    children: list["Region"] = field(default_factory=list)


@dataclass(slots=True)
class Anchor:
    """A link, and the first and last of its lines."""

    start: int
    end: int
    href: str | None
    words: str


@dataclass
class Layout:
    lines: list[Line] = field(default_factory=list)
    regions: list[Region] = field(default_factory=list)
    """Blocks, in the order of their opening tags."""
    links: list[Anchor] = field(default_factory=list)
    places: list[tuple[int, HtmlElement]] = field(default_factory=list)
    """The elements whose class names a place, each with its line."""
    pictures: list[tuple[int, HtmlElement, Region | None]] = field(default_factory=list)


def lay_out(root: HtmlElement) -> Layout:
    walker = _Walker()
    walk = etree.iterwalk(root, events=("start", "end"))
    skipped = None
    for event, element in walk:
        if event == "start":
            if _unseen(element):
                walk.skip_subtree()
                skipped = element
            else:
                walker.enter(element)
        else:
            if element is not skipped:
                walker.leave(element)
            walker.write(element.tail)
    walker.end_line()
    return walker.layout


def _unseen(element: HtmlElement) -> bool:
    if element.tag in UNSEEN:
        return True
    # A page that hides all of itself is waiting for a script to show it.
    if not element.attrib or element.tag in ("html", "body", "img"):
        return False
    classes = element.get("class", "")
    hidden = (
        element.get("hidden") is not None
        or HIDDEN_STYLE.search(element.get("style", ""))
        or not HIDDEN_CLASSES.isdisjoint(classes.split())
        or (not HIDDEN_UNLESS_WIDE.isdisjoint(classes.split()) and not WIDE.search(classes))
    )
    return bool(hidden) and not (
        len(element) > 1 and element.find(".//h1") is not None and element.tag != "dialog"
    )


class _Walker:
    def __init__(self) -> None:
        self.layout = Layout()
        self._pieces: list[str] = []
        self._linked = 0
        self._region: Region | None = None
        self._levels = [0]
        self._links: list[tuple[int, list[str]]] = []
        self._scriptless = 0
        self._bold = 0
        self._plain = False

    def enter(self, element: HtmlElement) -> None:
        tag, lines = str(element.tag), self.layout.lines
        if tag in BLOCKS:
            self.end_line()
            parent, self._region = self._region, Region(element, len(lines), len(lines), self._region)
            if parent:
                parent.children.append(self._region)
            self.layout.regions.append(self._region)
            self._levels.append(int(tag[1]) if tag[0] == "h" and tag[1].isdigit() else self._levels[-1])
        elif tag not in WITHIN_WORDS:
            self._pieces.append(" ")
        if tag == "a":
            self._links.append((len(lines), []))
        self._scriptless += tag == "noscript"
        self._bold += tag in ("b", "strong")
        if (classes := element.get("class")) and (PLACE_CLASS.search(classes) or PLACE_ICON.search(classes)):
            self.layout.places.append((len(lines), element))
        if tag == "img" or "url(" in element.get("style", ""):
            self.layout.pictures.append((len(lines), element, self._region))
        self.write(element.text)

    def leave(self, element: HtmlElement) -> None:
        self._scriptless -= element.tag == "noscript"
        self._bold -= element.tag in ("b", "strong")
        if element.tag == "a":
            line, words = self._links.pop()
            self.layout.links.append(
                Anchor(line, len(self.layout.lines), element.get("href"), " ".join(words))
            )
        if element.tag in BLOCKS and self._region:
            self.end_line()
            self._region.end = len(self.layout.lines)
            self._region = self._region.parent
            self._levels.pop()
        elif element.tag not in WITHIN_WORDS:
            self._pieces.append(" ")

    def write(self, text: str | None) -> None:
        if text and not self._scriptless:
            self._pieces.append(text)
            self._plain = self._plain or not (self._bold or text.isspace())
            if self._links:
                self._links[-1][1].append(text)
                self._linked += len(" ".join(text.split()))

    def end_line(self) -> None:
        if (text := "".join(self._pieces)) and not text.isspace():
            text = re.sub(r" (?=[,.)](?: |$))|(?<=\() ", "", tidy(text))
            if any(map(str.isalnum, text)):
                self.layout.lines.append(Line(text, self._linked, self._levels[-1], not self._plain))
        self._pieces.clear()
        self._linked, self._plain = 0, False
