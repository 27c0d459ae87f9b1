"""Lays an HTML tree out as its visible lines, and the regions that hold them."""

import re
from dataclasses import dataclass, field
from typing import Any

from lxml.html import HtmlElement

from glaneur.capture.memo import Memo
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
BOLD = ("b", "strong")
HIDDEN_STYLE = re.compile(r"display\s*:\s*none", re.I)
HIDDEN_CLASSES = frozenset(("sr-only", "screen-reader-text", "visually-hidden", "w-condition-invisible"))
HIDDEN_UNLESS_WIDE = frozenset(("hidden", "hide", "d-none"))
# One click opens these.
PANEL = re.compile(r"tab-?pane|tabs?[-_]+content|accordi?[eo]|collaps|toggle-content|spoiler")
PLACE = re.compile(
    r"(?<![a-z])(?:venue|lieux?|location|place|(?:spiel)?ort)(?![a-z])|map-?(?:marker|pin)|geo-alt"
)
# Quicker to look for, and few classes have any.
PART_OF_A_PLACE = re.compile("venue|lieu|location|place|ort|map|geo")
WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-]")
LOOSE_SPACE = re.compile(r" (?:(?=[,.)](?: |$))|(?<=\( ))")
LETTER_OR_DIGIT = re.compile(r"[^\W_]")
LEVELS = {f"h{level}": level for level in range(1, 7)}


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

    tag: str
    classes: str
    id: str
    role: str
    start: int
    end: int
    parent: "Region | None"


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
    """The blocks that hold a line, a picture or a map, in the order of their opening tags."""
    links: list[Anchor] = field(default_factory=list)
    places: list[tuple[int, HtmlElement]] = field(default_factory=list)
    """The elements whose class names a place, each with its line."""
    pictures: list[tuple[int, HtmlElement, Region | None]] = field(default_factory=list)
    maps: list[tuple[HtmlElement, Region | None]] = field(default_factory=list)
    """The frames, and the elements that have a latitude."""


def lay_out(root: HtmlElement) -> Layout:
    """Return a tree's lines, regions, links and pictures.

    It is one loop over local names, since a call for each element would double the time of a capture.
    """
    layout = Layout()
    lines, regions = layout.lines, layout.regions
    pieces: list[str] = []
    opened: list[tuple[HtmlElement, str, int]] = []
    links: list[tuple[Anchor, list[str]]] = []
    region: Region | None = None
    pictured: Region | None = None
    level = linked = bold = scriptless = 0
    plain = False

    def end_line(level: int, linked: int, plain: bool) -> None:
        text = tidy("".join(pieces))
        pieces.clear()
        if " ," in text or " ." in text or " )" in text or "( " in text:
            text = LOOSE_SPACE.sub("", text)
        if text[:1].isalnum() or LETTER_OR_DIGIT.search(text):
            lines.append(Line(text, linked, level, not plain))

    element: Any = root
    entering = True
    while True:
        if entering:
            tag, classes, style = element.tag, "", ""
            hides = names_place = False
            if tag in UNSEEN:
                hides = True
                if tag == "iframe":
                    layout.maps.append((element, pictured := region))
            elif attributes := element.keys():
                if "data-lat" in attributes or "data-latitude" in attributes:
                    layout.maps.append((element, pictured := region))
                if "class" in attributes:
                    classes = element.get(b"class")
                    hides, names_place = _CLASSES[classes]
                if hides or "style" in attributes or "hidden" in attributes:
                    style = element.get(b"style", "")
                    hides = _hidden(element, hides or "hidden" in attributes, style)
            if hides:
                tag, entering = "", False
                continue
            above = level
            if tag in BLOCKS:
                if pieces:
                    end_line(level, linked, plain)
                    linked, plain = 0, False
                name = element.get(b"id") if "id" in attributes else ""
                role = element.get(b"role") if "role" in attributes else ""
                region = Region(tag, classes, name, role, len(lines), 0, region)
                regions.append(region)
                if tag in LEVELS:
                    level = LEVELS[tag]
            elif tag in WITHIN_WORDS:
                bold += tag in BOLD
            else:
                if pieces:
                    pieces.append(" ")
                if tag == "a":
                    links.append((Anchor(len(lines), 0, element.get(b"href"), ""), []))
                elif tag == "noscript":
                    scriptless += 1
                elif tag == "time" and not element.text and not len(element):
                    # A script would fill it in.
                    pieces.append(element.get(b"datetime", "")[:16].replace("T", " "))
            if names_place:
                layout.places.append((len(lines), element))
            if tag == "img" or (style and "url(" in style):
                layout.pictures.append((len(lines), element, pictured := region))
            text = element.text
            if entering := len(element) > 0:
                opened.append((element, tag, above))
                element = element[0]
        else:
            if tag in BLOCKS and region:
                if pieces:
                    end_line(level, linked, plain)
                    linked, plain = 0, False
                if region.start == len(lines) and regions[-1] is region and pictured is not region:
                    regions.pop()
                region.end, region, level = len(lines), region.parent, above
            elif tag in WITHIN_WORDS:
                bold -= tag in BOLD
            elif tag:
                if pieces:
                    pieces.append(" ")
                if tag == "a":
                    link, words = links.pop()
                    link.end, link.words = len(lines), " ".join(words)
                    layout.links.append(link)
                elif tag == "noscript":
                    scriptless -= 1
            if not opened:
                break
            text, element = element.tail, element.getnext()
            if not (entering := element is not None):
                element, tag, above = opened.pop()
        if not text or scriptless:
            continue
        if not text.isspace():
            pieces.append(text)
            plain = plain or not bold
            if links:
                links[-1][1].append(text)
                linked += len(" ".join(text.split()))
        elif pieces:
            pieces.append(" ")
    end_line(level, linked, plain)
    return layout


def _read_classes(classes: str) -> tuple[bool, bool]:
    """Say whether they hide an element, and whether they call it a place."""
    names = classes.split()
    hides = not HIDDEN_CLASSES.isdisjoint(names) or (
        not HIDDEN_UNLESS_WIDE.isdisjoint(names) and not WIDE.search(classes)
    )
    return hides, bool(PART_OF_A_PLACE.search(classes) and PLACE.search(classes))


_CLASSES = Memo(_read_classes)


def _hidden(element: HtmlElement, marked: bool, style: str) -> bool:
    # A page that hides all of itself is waiting for a script to show it.
    if element.tag in ("html", "body", "img"):
        return False
    hidden = marked or HIDDEN_STYLE.search(style)
    if not hidden or element.get("role") == "tabpanel" or PANEL.search(element.get("class", "")):
        return False
    return not (len(element) > 1 and element.find(".//h1") is not None and element.tag != "dialog")
