"""Finds the lines that belong to the site and not to the page: menus, banners, footers and teasers."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, takewhile
from operator import and_, attrgetter
from urllib.parse import urlsplit

from glaneur.capture.consent import MODIFIER, consent_banners
from glaneur.capture.layout import Layout, Region
from glaneur.capture.markup import absolute
from glaneur.capture.memo import Memo
from glaneur.capture.words import fold

PARAGRAPH = 120
CHROME_ROLES = frozenset(("navigation", "banner", "contentinfo", "search", "dialog", "alertdialog", "menu"))
CHROME_NAMES = re.compile(
    r"(?<![a-z])(?:nav|navbar|navigation|menu|submenu|breadcrumbs?|ariane|"
    r"newsletter|share|sharing|sharedaddy|partage|social|comments|respond|pagination|pager|modal|popup|"
    r"offcanvas|skip|login|masthead|topbar|colophon|site-header|related|similar|recommend\w*|"
    r"(?<!card-)(?<!entry-)(?<!event-)footer)(?![a-z])"
)
TIME = re.compile("[0-9][:h][0-9][0-9]")
OTHER_PAGES = re.compile(
    r"(?:related|similar|other|more|upcoming|recent|latest|popular|recommended) (?:\w+ )?(?:events|posts|"
    r"shows|concerts|articles|news|classes|films)|you (?:may|might) (?:also )?(?:like|enjoy|be)|see also|"
    r"vous (?:aimerez|pourriez|aimeriez)|(?:a )?(?:voir|lire|decouvrir) (?:aussi|egalement)|(?:ca|cela|"
    r"ceci) (?:peut|pourrait)|dans la meme|sur le meme|(?:les |nos |d')?(?:autres|prochains|"
    r"derniers) (?:evenements|spectacles|articles|concerts|rendez)|\w+ (?:similaires|lies|associes|recents)|"
    r"(?:weitere|ahnliche|andere) (?:veranstaltungen|events|konzerte|beitrage|highlights)|das konnte|"
    r"wir empfehlen|we recommend|(?:previous|next) (?:event|post|article)|(?:evenement|article|"
    r"spectacle) (?:precedent|suivant)|(?:a proximite|aux alentours|nos suggestions|nearby|in der nahe)\W*$"
)


def chrome_regions(layout: Layout) -> list[Region]:
    """Return the regions that are marked as the site's frame, unless they hold most of the page's prose."""
    prose = [0, *accumulate(len(line.text) - line.linked for line in layout.lines)]
    inside_content: set[Region] = set()
    marked = consent_banners(layout)
    for region in layout.regions:
        tag = region.tag
        if tag in ("main", "article") or region.parent in inside_content:
            inside_content.add(region)
        framing = tag in ("header", "footer") and region not in inside_content
        if framing and tag == "header":
            framing = any(
                line.linked for line in layout.lines[region.start : min(region.end, region.start + 9)]
            )
        named = (
            _NAMES_CHROME[region.classes]
            or (region.id and _NAMES_CHROME[region.id])
            or region.role in CHROME_ROLES
        )
        if named and tag not in ("body", "main", "article"):
            framing = framing or prose[region.end] - prose[region.start] <= 0.7 * prose[-1]
        if framing or tag in ("nav", "dialog"):
            marked.append(region)
    return marked


# Word by word as well, since the same few words come in ever new combinations.
_WORD_NAMES_CHROME = Memo(lambda word: bool(not MODIFIER.match(word) and CHROME_NAMES.search(word)))
_NAMES_CHROME = Memo(lambda names: any(map(_WORD_NAMES_CHROME.__getitem__, names.lower().split())))


def covered(regions: Iterable[Region], count: int) -> list[bool]:
    rows, end = [False] * count, 0
    for region in sorted(regions, key=attrgetter("start")):
        if region.end > end:
            start, end = max(region.start, end), region.end
            rows[start:end] = [True] * (end - start)
    return rows


def other_pages(layout: Layout, heading: int, url: str) -> tuple[list[Region], list[Region]]:
    """Return the regions that point elsewhere: lists of links, then teasers and "see also" sections."""
    lines = layout.lines
    linked = [line if line.linked >= 0.8 * len(line.text) else None for line in lines]
    headings = [line is not None and line.level > 0 for line in linked]
    # It takes two to make a list of teasers.
    titles = [0, *accumulate(_leading_away(layout, headings, url) if sum(headings) > 1 else headings)]
    entries = [0, *accumulate([line is not None and not TIME.search(line.text) for line in linked])]
    # A region that owes all of its teasers to one child only happens to contain them.
    wrappers = {
        region.parent
        for region in (layout.regions if titles[-1] > 1 else ())
        if titles[region.end] > titles[region.start]
        and region.parent
        and titles[region.end] - titles[region.start]
        == titles[region.parent.end] - titles[region.parent.start]
    }
    menus: list[Region] = []
    found: list[Region] = []
    seen = heading
    for at, region in enumerate(layout.regions):
        start, end = region.start, region.end
        if start <= heading < end or start == end:
            continue
        if end > start + 1:
            links, teasers = entries[end] - entries[start], titles[end] - titles[start]
            is_menu = links > (3 if region.tag in ("ul", "ol") else 5) and links >= end - start - 1
            is_menu = is_menu and not any(
                len(line.text) - line.linked > PARAGRAPH for line in (lines[start], lines[end - 1])
            )
            is_teasers = (
                teasers > 1 and region not in wrappers and titles[min(start + 5, end)] > titles[start]
            )
            if is_teasers and not heading < start <= heading + 2:
                found.append(region)
            elif is_menu:
                menus.append(region)
        if start > seen and len((first := lines[start]).text) < 60:
            opens_others = (first.level or not first.linked) and OTHER_PAGES.match(fold(first.text))
            section = _section(layout.regions, at) if opens_others else []
            found += section
            seen = section[-1].end - 1 if section else start
    return menus, found


def _section(regions: Sequence[Region], at: int) -> list[Region]:
    """Return the region that a heading opens, or its later siblings where it has none of its own."""
    opening = regions[at]
    if opening.end > opening.start + 1:
        return [opening]
    if not (parent := opening.parent):
        return []
    while regions[at - 1] is not parent and regions[at - 1].start == opening.start:
        at -= 1
    later = takewhile(
        lambda region: region.start <= parent.end, map(regions.__getitem__, range(at, len(regions)))
    )
    return [region for region in later if region.parent is parent]


def _leading_away(layout: Layout, titles: list[bool], url: str) -> list[bool]:
    """Say which of the lines marked in `titles` link to another page of the site."""
    here, away = urlsplit(url), [False] * (len(layout.lines) + 1)
    headings = [0, *accumulate(titles)]
    headings += headings[-1:]
    for link in layout.links:
        if headings[min(link.end + 1, link.start + 8)] > headings[link.start]:
            there = urlsplit(absolute(link.href, url) or url)
            same_page = (there.path.rstrip("/"), there.query) == (here.path.rstrip("/"), here.query)
            if there.hostname == here.hostname and not same_page:
                for index in range(link.start, min(link.end, link.start + 8) + 1):
                    away[index] = True
    return list(map(and_, titles, away))
