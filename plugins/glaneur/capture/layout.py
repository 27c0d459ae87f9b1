"""One walk of the tree, which gives the visible lines and the regions that hold them."""

import re
from dataclasses import dataclass, field

from lxml import etree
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
PLACE_NAMES = frozenset(("venue", "lieu", "lieux", "location", "place", "ort", "spielort"))
PLACE_ICON = re.compile(r"map-?(?:marker|pin)|geo-alt")
NAME = re.compile("[a-z]+")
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
    """Blocks, in the order of their opening tags."""
    links: list[Anchor] = field(default_factory=list)
    places: list[tuple[int, HtmlElement]] = field(default_factory=list)
    """The elements whose class names a place, each with its line."""
    pictures: list[tuple[int, HtmlElement, Region | None]] = field(default_factory=list)


def lay_out(root: HtmlElement) -> Layout:
    """One loop over local names, since a call for each element would double the time of a capture."""
    layout = Layout()
    lines = layout.lines
    pieces: list[str] = []
    opened: list[str] = []
    links: list[tuple[Anchor, list[str]]] = []
    region: Region | None = None
    levels = [0]
    linked = bold = scriptless = 0
    plain = False

    def end_line() -> None:
        nonlocal linked, plain
        text = LOOSE_SPACE.sub("", tidy("".join(pieces)))
        if LETTER_OR_DIGIT.search(text):
            lines.append(Line(text, linked, levels[-1], not plain))
        pieces.clear()
        linked, plain = 0, False

    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if event == "start":
            tag, attributes = str(element.tag), element.keys()
            classes = element.get("class", "") if "class" in attributes else ""
            style = element.get("style") if "style" in attributes else ""
            hides, names_place = _CLASSES[classes]
            if tag in UNSEEN or ((hides or style or "hidden" in attributes) and _hidden(element, hides)):
                walk.skip_subtree()
                opened.append("")
                continue
            opened.append(tag)
            if tag in BLOCKS:
                if pieces:
                    end_line()
                name = element.get("id", "") if "id" in attributes else ""
                role = element.get("role", "") if "role" in attributes else ""
                region = Region(tag, classes, name, role, len(lines), len(lines), region)
                layout.regions.append(region)
                levels.append(LEVELS.get(tag) or levels[-1])
            elif tag in WITHIN_WORDS:
                bold += tag in BOLD
            else:
                if pieces:
                    pieces.append(" ")
                if tag == "a":
                    links.append((Anchor(len(lines), 0, element.get("href"), ""), []))
                scriptless += tag == "noscript"
            if names_place:
                layout.places.append((len(lines), element))
            if tag == "img" or (style and "url(" in style):
                layout.pictures.append((len(lines), element, region))
            text = element.text
        else:
            tag = opened.pop()
            if tag in BLOCKS and region:
                if pieces:
                    end_line()
                region.end, region = len(lines), region.parent
                levels.pop()
            elif tag in WITHIN_WORDS:
                bold -= tag in BOLD
            elif tag:
                if pieces:
                    pieces.append(" ")
                if tag == "a":
                    link, words = links.pop()
                    link.end, link.words = len(lines), " ".join(words)
                    layout.links.append(link)
                scriptless -= tag == "noscript"
            text = element.tail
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
    end_line()
    return layout


def _read_classes(classes: str) -> tuple[bool, bool]:
    """Say whether they hide an element, and whether they call it a place."""
    names = classes.split()
    hides = not HIDDEN_CLASSES.isdisjoint(names) or (
        not HIDDEN_UNLESS_WIDE.isdisjoint(names) and not WIDE.search(classes)
    )
    return hides, not PLACE_NAMES.isdisjoint(NAME.findall(classes)) or bool(PLACE_ICON.search(classes))


_CLASSES = Memo(_read_classes)


def _hidden(element: HtmlElement, by_class: bool) -> bool:
    # A page that hides all of itself is waiting for a script to show it.
    if element.tag in ("html", "body", "img"):
        return False
    hidden = by_class or element.get("hidden") is not None or HIDDEN_STYLE.search(element.get("style", ""))
    return bool(hidden) and not (
        len(element) > 1 and element.find(".//h1") is not None and element.tag != "dialog"
    )
