"""Which lines belong to the site and not to the page: menus, banners, footers, teasers of other pages."""

import re
from collections.abc import Iterable
from itertools import accumulate
from urllib.parse import urlsplit

from lxml.html import HtmlElement

from glaneur.capture.layout import Layout, Region
from glaneur.capture.markup import absolute
from glaneur.capture.words import fold

CHROME_ROLES = frozenset(("navigation", "banner", "contentinfo", "search", "dialog", "alertdialog", "menu"))
CHROME_NAMES = re.compile(
    r"(?<![a-z])(?:nav|navbar|navigation|menu|submenu|breadcrumbs?|ariane|cookies?|consent|gdpr|rgpd|cmplz|"
    r"newsletter|share|sharing|sharedaddy|partage|social|comments|respond|pagination|pager|modal|popup|"
    r"offcanvas|skip|login|masthead|topbar|colophon|site-header|related|similar|recommend\w*|"
    r"(?<!card-)(?<!entry-)(?<!event-)footer)(?![a-z])"
)
# Such classes describe a state or a taxonomy, not the element.
MODIFIER = re.compile(r"(?<!\S)(?:has|with|no|is|tag|category|cat)[-_]\S*")
OTHER_PAGES = re.compile(
    r"(?:related|similar|other|more|upcoming|recent|latest|popular|recommended) (?:\w+ )?"
    r"(?:events|posts|shows|concerts|articles|news|classes|films)|you (?:may|might) (?:also )?(?:like|enjoy|be)|"
    r"see also|vous (?:aimerez|pourriez|aimeriez)|(?:a )?(?:voir|lire|decouvrir) (?:aussi|egalement)|"
    r"(?:ca|cela|ceci) (?:peut|pourrait)|dans la meme|sur le meme|(?:les |nos |d')?(?:autres|prochains|derniers) "
    r"(?:evenements|spectacles|articles|concerts|rendez)|\w+ (?:similaires|lies|associes|recents)|"
    r"(?:weitere|ahnliche|andere) (?:veranstaltungen|events|konzerte|beitrage|highlights)|das konnte"
)


def chrome_regions(layout: Layout) -> list[Region]:
    """Return the regions that are marked as the site's frame, unless they hold most of the page's prose."""
    prose = [0, *accumulate(len(line.text) - line.linked for line in layout.lines)]
    inside_content: set[int] = set()
    marked = []
    for region in layout.regions:
        element = region.element
        if element.tag in ("main", "article") or id(region.parent) in inside_content:
            inside_content.add(id(region))
        framing = element.tag in ("header", "footer") and id(region) not in inside_content
        if element.tag == "header" and framing:
            framing = any(line.linked for line in layout.lines[region.start : min(region.end, region.start + 9)])
        named = element.tag not in ("body", "main", "article") and _named_as_chrome(element)
        sprawling = prose[region.end] - prose[region.start] > 0.7 * prose[-1]
        if framing or element.tag in ("nav", "dialog") or (named and not sprawling):
            marked.append(region)
    return marked


def _named_as_chrome(element: HtmlElement) -> bool:
    names = f"{element.get('class', '')} {element.get('id', '')}".lower()
    return element.get("role") in CHROME_ROLES or bool(len(names) > 1 and CHROME_NAMES.search(MODIFIER.sub("", names)))


def covered(spans: Iterable[tuple[int, int]], count: int) -> list[bool]:
    steps = [0] * (count + 1)
    for start, end in spans:
        steps[start] += 1
        steps[end] -= 1
    return [depth > 0 for depth in accumulate(steps[:-1])]


def other_pages(layout: Layout, heading: int, url: str) -> list[tuple[int, int]]:
    """Return the spans of lines that point elsewhere: lists of links, teasers, and "see also" sections."""
    lines, here = layout.lines, urlsplit(url)
    away = [False] * (len(lines) + 1)
    for index, link, _ in layout.links:
        there = urlsplit(absolute(link.get("href"), url) or url)
        same_page = (there.path.rstrip("/"), there.query) == (here.path.rstrip("/"), here.query)
        away[index] |= there.hostname == here.hostname and not same_page
    # A link around a whole card starts before the card's heading.
    for index, line in enumerate(lines[1:], 1):
        away[index] |= away[index - 1] and min(line.linked / len(line.text), lines[index - 1].linked) > 0.9
    whole = [line.linked >= 0.8 * len(line.text) for line in lines]
    titles = [0, *accumulate(whole[i] and away[i] and line.level > 0 for i, line in enumerate(lines))]
    entries = [0, *accumulate(whole[i] and not re.search(r"\d[:h]\d\d", line.text) for i, line in enumerate(lines))]
    spans, announced = [], set()
    for region in layout.regions:
        start, end = region.start, region.end
        if start <= heading < end or start == end:
            continue
        is_menu = end - start > 3 and entries[end] - entries[start] >= 0.75 * (end - start)
        is_teasers = titles[end] - titles[start] > 1 and (end - start) < 12 * (titles[end] - titles[start])
        if is_menu or (is_teasers and (start > heading + 3 or end <= heading)):
            spans.append((start, end))
        first = lines[start]
        if start > heading and start not in announced and len(first.text) < 60:
            announced.add(start)
            if OTHER_PAGES.match(fold(first.text)) and (first.level or not first.linked):
                spans.append((start, end if end > start + 1 or not region.parent else region.parent.end))
    return spans
