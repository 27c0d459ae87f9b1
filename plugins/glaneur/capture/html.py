"""Capture a web page: its own content, without the site around it."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from lxml.etree import XPath

from glaneur.capture.abridge import abridge, states_fact
from glaneur.capture.boilerplate import chrome_regions, covered, other_pages
from glaneur.capture.boxes import boxed_facts
from glaneur.capture.content import Capture, Raw
from glaneur.capture.footer import footer_lines, has_postcode, is_imprint
from glaneur.capture.grids import unfold_grids
from glaneur.capture.heading import branded, find_heading, own_title, signature, site_name
from glaneur.capture.layout import Layout, Line, Region, lay_out
from glaneur.capture.markup import absolute, binary_type, parse_html
from glaneur.capture.pictures import poster_address, rank_pictures
from glaneur.capture.position import Position, only_position, positions
from glaneur.capture.poster import says_too_little
from glaneur.capture.structured import structured_data, types_of
from glaneur.capture.surroundings import logo_words, surroundings
from glaneur.capture.words import tidy

LINES_ABOVE_HEADING = 6
FACTS_ABOVE_HEADING = 16
MOST_LINKS = 60
PIECES_OF_A_PLACE = 6
DESCRIPTIONS = ("description", "og:description", "geo.placename")
METADATA = frozenset(
    ("og:url", "og:site_name", "og:title", "og:type", "og:locale", "article:published_time", *DESCRIPTIONS)
)
# libxml2 takes three times as long over //name[...] as over /descendant::name[...].
CANONICAL = XPath("/descendant::link[@rel='canonical']/@href")
HOME_LINK = "/descendant::a[@rel='home' or @href='/']"
BRANDS = XPath(
    "/descendant::link[@rel='alternate' and contains(@type, 'rss')]/@title"
    f" | /descendant::meta[@name='application-name']/@content | {HOME_LINK}//text() | {HOME_LINK}//img/@alt"
)


def capture_html(raw: Raw) -> Capture:
    """Capture a web page, or the PDF or picture to which a link that promised one has led."""
    kind = binary_type(raw.body)
    if kind in ("image/png", "image/jpeg", "image/webp"):
        from glaneur.capture.image import capture_image

        return capture_image(raw)
    if kind == "application/pdf":
        from glaneur.capture.pdf import capture_pdf

        return capture_pdf(raw)
    return _capture_page(raw)


def _capture_page(raw: Raw) -> Capture:
    root = parse_html(raw)
    tags = [(tag.get(b"property"), tag.get(b"name"), tag.get(b"content", "")) for tag in root.iter("meta")]
    named = (((kind or name or "").lower(), value) for kind, name, value in reversed(tags))
    meta = {name: tidy(value[:300]) for name, value in named if name in METADATA and value.strip()}
    # A saved file has no address but the one that it gives itself.
    url = absolute(raw.url, "") or _first_address([*CANONICAL(root), meta.get("og:url")], "")
    base = _first_address((tag.get("href") for tag in root.iter("base")), url)
    titles = (tag.text for tag in root.iter("title") if next(tag.iterancestors("svg"), None) is None)
    title = tidy(next(filter(None, titles), ""))[:300]
    structured = structured_data(root)
    website = next((str(one.get("name") or "") for one in structured if "WebSite" in types_of(one)), "")
    site = site_name(title, meta.get("og:site_name") or website[:300], url)
    site = site or branded(title, [tidy(brand)[:300] for brand in BRANDS(root)])

    unfold_grids(root)
    layout = lay_out(root)
    lines = [line.text for line in layout.lines]
    chrome = chrome_regions(layout)
    framed = covered(chrome, len(lines))
    found = find_heading(layout.lines, framed, (title, meta.get("og:title", "")), site)
    at = found if found is not None else framed.index(False) if False in framed else 0
    heading = lines[found] if found is not None else own_title(meta.get("og:title") or title, site) or site
    menus, teasers = other_pages(layout, at, url)
    frame = [region for region in chrome if not region.start <= at < region.end] + menus
    foreign, advertised = frame + teasers, covered(teasers, len(lines))
    own = _own_rows(lines, covered(foreign, len(lines)), at)
    held = {*own, *boxed_facts(layout, frame, advertised, own, at)}
    own = sorted(held)

    body = [lines[row] for row in own]
    footer = footer_lines(layout, held, menus + teasers)
    logo = logo_words(root, url)
    whole = "\n".join(body)
    # A description is often only the start of the page's text.
    said = [logo, *(meta[name] for name in DESCRIPTIONS if meta.get(name, "")[:30] not in whole)]
    shared = [
        value for kind, name, value in tags if kind == "og:image" or name in ("og:image", "twitter:image")
    ]
    excluded = _with_descendants(layout, foreign)
    pictures = [(row - at, element) for row, element, holder in layout.pictures if holder not in excluded]
    published = _published(meta, structured)
    position = _position(layout, own, excluded, framed)
    return Capture(
        url=url or tidy(raw.url),
        title=title,
        text="\n".join([abridge(body, own.index(at) if at in own else 0), *footer]).strip(),
        images=rank_pictures(pictures, shared, heading, base, meta.get("og:type") == "article"),
        structured=structured,
        heading=heading,
        subheadings=_subheadings([layout.lines[row] for row in own if row > at]),
        site_name=(site or signature(title, heading, footer) or logo).partition(" : ")[0],
        language=tidy(root.get("lang") or meta.get("og:locale", "")).replace("_", "-").lower()[:12],
        published=published,
        body=whole,
        footer="\n".join(footer),
        surroundings=surroundings(layout, held, advertised, said, url),
        places=_places(layout, held),
        links=_links(layout, held, base),
        position=position[:2] if position else None,
        position_evidence=position.evidence if position else "",
        poster=poster_address(pictures, heading, base)
        if says_too_little(body, structured, published)
        else "",
    )


def _first_address(addresses: Iterable[str | None], base: str) -> str:
    return next(filter(None, (absolute(address, base) for address in addresses)), base)


def _published(meta: dict[str, str], structured: Sequence[dict[str, Any]]) -> str:
    stamps = [meta.get("article:published_time"), *(thing.get("datePublished") for thing in structured)]
    return next((day[0] for stamp in stamps if (day := re.match(r"\d{4}-\d\d-\d\d", str(stamp)))), "")


def _own_rows(lines: Sequence[str], dropped: Sequence[bool], heading: int) -> list[int]:
    """Return the rows of the page's own content.

    Above the heading, keep only the nearest lines, back to a box of facts if there is one.
    """
    rows = [row for row in range(len(lines)) if not dropped[row]]
    rows = [row for row in rows if row <= heading or not is_imprint(lines[row])]
    # An address above the menu is the site's own.
    menu = max((row for row in range(heading) if dropped[row]), default=0)
    rows = [row for row in rows if row >= menu or not has_postcode(lines[row])]
    above = sum(row < heading for row in rows)
    facts = (i for i in range(max(above - FACTS_ABOVE_HEADING, 0), above) if states_fact(lines[rows[i]]))
    return rows[max(min(above - LINES_ABOVE_HEADING, next(facts, above) - 1), 0) :]


def _subheadings(lines: Sequence[Line]) -> dict[str, int]:
    """Return the headings with their depths.

    A short line in bold is a heading too, below those that the markup has.
    """
    marked = (line for line in lines if (line.level or line.bold) and not line.linked)
    return {line.text: line.level or 7 for line in marked if len(line.text) < 150}


def _with_descendants(layout: Layout, foreign: Sequence[Region]) -> set[Region]:
    excluded = set(foreign)
    for region in layout.regions:
        if region.parent in excluded:
            excluded.add(region)
    return excluded


def _position(layout: Layout, own: list[int], excluded: set[Region], framed: list[bool]) -> Position | None:
    def stated(rows: list[int], outside: bool) -> list[Position]:
        held = set(rows)
        return positions(
            "\n".join(layout.lines[row].text for row in rows),
            (element for element, holder in layout.maps if (holder in excluded) == outside),
            (link.href for link in layout.links if min(link.start, len(framed) - 1) in held),
        )

    if not (found := stated(own, outside=False)):
        return None
    frame = sorted({row for row in range(len(framed)) if framed[row]}.difference(own))
    return only_position(found, stated(frame, outside=True))


def _places(layout: Layout, own: set[int]) -> list[str]:
    """Return the lines of small elements only: a large one is a page or a section named for its place."""
    texts: list[str] = []
    for row, element in layout.places[:MOST_LINKS]:
        pieces = list(islice(filter(None, map(tidy, element.itertext())), PIECES_OF_A_PLACE + 1))
        # An icon has no words, and marks those of its line.
        pieces = pieces or [line.text for line in layout.lines[row : row + 1] if element.tag in ("i", "span")]
        if row in own and len(pieces) <= PIECES_OF_A_PLACE:
            texts += [piece for piece in pieces[:2] if len(piece) < 120]
    return list(dict.fromkeys(texts))[:6]


def _links(layout: Layout, own: set[int], base: str) -> dict[str, str]:
    links: dict[str, str] = {}
    for link in layout.links:
        wanted = link.start in own and len(links) < MOST_LINKS
        if wanted and (words := tidy(link.words)) and (url := absolute(link.href, base)):
            links.setdefault(url, words[:120])
    return links
