"""Capture a web page: its own content, without the site around it."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from lxml.html import HtmlElement

from glaneur.capture.abridge import abridge
from glaneur.capture.boilerplate import chrome_regions, covered, other_pages
from glaneur.capture.content import Capture, Raw
from glaneur.capture.heading import find_heading, site_name, without_site
from glaneur.capture.layout import Layout, Region, lay_out
from glaneur.capture.markup import absolute, parse_html
from glaneur.capture.pictures import rank_pictures
from glaneur.capture.structured import structured_data
from glaneur.capture.words import fold, tidy

LINES_ABOVE_HEADING = 8
MOST_LINKS = 60
POSTAL = re.compile(r"(?<![\d.,/-])\d{4,5},? [A-ZÀ-Ý][^\W\d]|, [A-Z]{2},? \d{5}\b|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b")
COPYRIGHT = re.compile(r"©|copyright")


def capture_html(raw: Raw) -> Capture:
    root = parse_html(raw)
    url = tidy(raw.url)
    base = absolute(next(iter(root.xpath("//base/@href")), None), url) or url
    meta = _metadata(root)
    title = tidy(next(iter(root.xpath("//title[not(ancestor::svg)]/text()")), ""))[:300]
    site = site_name(title, meta.get("og:site_name", ""), absolute(url, url) or "")
    structured = structured_data(root)

    layout = lay_out(root)
    lines = [line.text for line in layout.lines]
    chrome = chrome_regions(layout)
    framed = covered(((region.start, region.end) for region in chrome), len(lines))
    found = find_heading(layout.lines, framed, (title, meta.get("og:title", "")), site)
    at = found if found is not None else framed.index(False) if False in framed else 0
    chrome = [region for region in chrome if not region.start <= at < region.end]
    elsewhere = other_pages(layout, at, absolute(url, url) or "")
    dropped = covered([*((region.start, region.end) for region in chrome), *elsewhere], len(lines))
    own = [index for index in range(len(lines)) if not dropped[index]]
    above = sum(index < at for index in own)
    own = own[max(above - LINES_ABOVE_HEADING, 0) :]

    heading = lines[found] if found is not None else without_site(meta.get("og:title") or title, site)
    body = [lines[index] for index in own]
    footer = _footer(lines, covered(elsewhere, len(lines)), set(own))
    shared = [meta[name] for name in ("og:image", "twitter:image") if name in meta][:1]
    return Capture(
        url=url,
        title=title,
        text="\n".join([abridge(body, min(above, LINES_ABOVE_HEADING)), *footer]).strip(),
        images=rank_pictures(_own_pictures(layout, chrome, elsewhere, at), shared, heading, base),
        structured=structured,
        heading=heading,
        site_name=site,
        language=tidy(root.get("lang") or meta.get("og:locale", "")).replace("_", "-").lower(),
        published=_published(meta, structured),
        body="\n".join(body),
        footer="\n".join(footer),
        links=_links(layout, set(own), base),
    )


def _metadata(root: HtmlElement) -> dict[str, str]:
    pairs = ((tag.get("property") or tag.get("name", ""), tag.get("content", "")) for tag in root.iter("meta"))
    return {name.lower(): tidy(content)[:2000] for name, content in reversed(list(pairs)) if content.strip()}


def _published(meta: dict[str, str], structured: Sequence[dict[str, Any]]) -> str:
    stamps = [meta.get("article:published_time"), *(thing.get("datePublished") for thing in structured)]
    return next((day[0] for stamp in stamps if (day := re.match(r"\d{4}-\d\d-\d\d", str(stamp)))), "")


def _footer(lines: Sequence[str], elsewhere: Sequence[bool], own: set[int]) -> list[str]:
    """Return the site's last postal address, with the line that leads to it, and its copyright."""
    around = [i for i in reversed(range(len(lines))) if i not in own and len(lines[i]) < 160]
    rights = [i for i in around if COPYRIGHT.search(fold(lines[i]))]
    postal = [i for i in around if not elsewhere[i] and POSTAL.search(re.sub(r"\b(19|20)\d\d\b", "", lines[i]))]
    chosen = {*rights[:1], *postal[:1]}
    if postal and len(lines[postal[0]]) < 40:
        chosen |= {i for i in (postal[0] - 2, postal[0] - 1) if i >= 0 and i not in own and len(lines[i]) < 60}
    return [lines[i] for i in sorted(chosen)]


def _own_pictures(
    layout: Layout, chrome: Sequence[Region], elsewhere: Sequence[tuple[int, int]], heading: int
) -> Iterator[tuple[int, HtmlElement]]:
    foreign = {id(region) for region in chrome}
    spans = set(elsewhere)
    for region in layout.regions:
        if id(region.parent) in foreign or (region.start, region.end) in spans:
            foreign.add(id(region))
    for line, element, holder in layout.pictures:
        if id(holder) not in foreign:
            yield line - heading, element


def _links(layout: Layout, own: set[int], base: str) -> dict[str, str]:
    links: dict[str, str] = {}
    for line, element, words in layout.links:
        if line in own and words and len(links) < MOST_LINKS and (url := absolute(element.get("href"), base)):
            links.setdefault(url, words[:120])
    return links
