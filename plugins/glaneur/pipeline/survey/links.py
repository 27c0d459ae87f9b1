"""Which of a page's links lead to its documents.

Links that sit in the same place of the markup make a group. The best group is the one whose cards
hold dates and names of their own, outside the site's menus.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from os.path import commonprefix
from statistics import fmean
from urllib.parse import parse_qsl, unquote, urlsplit

from lxml.html import HtmlElement

from glaneur.acquire.addresses import canonical
from glaneur.acquire.cards import owners_of, shown_text
from glaneur.acquire.page import Page
from glaneur.capture.words import fold
from glaneur.extract.dates import find_dates
from glaneur.extract.times import find_times
from glaneur.pipeline.survey import selectors

MAX_LINKS = 5000
LONGEST_CARD = 3000
SURE, PLAUSIBLE = 0.45, 0.12
NO_DOCUMENT = re.compile(
    r"\.(?:jpe?g|png|gif|webp|svg|pdf|ics|zip|mp[34]|docx?|xml|rss)$|[?&](?:i?cal|outlook-ical|format|share|"
    r"add-to-cart|replytocom)=|/(?:page[/-]\d+|feed|ical|login|cart|share\w*)/?(?:index\.html)?$|[?&]paged?=\d+$"
)
SIDEWAYS = re.compile(
    r"[/?&=_-](?:categor\w+|kategorie|tags?|genres?|themes?|types?|authors?|auteur|venues?|lieux?|locations?|"
    r"organi[sz]\w+|book(?:ing)?s?|basket|checkout|search|filter|artists?)(?:[/=[]|$)"
    r"|[/=](?:19|20)\d\d(?:[/-]\d\d?){0,2}/?(?:index\.html)?$|[?&](?:day|date|month|year|jour|mois)="
)
NEWS = re.compile(r"news|actualit|/actus?/|blog|/articles?/|/posts?/|presse?/|aktuell|stories|product|/shop")
CHROME = re.compile(
    r"(?:^|[\s_-])(?:menu|nav|navbar|navigation|footer|breadcrumbs?|dropdown|submenu)(?:$|[\s_-])"
)
ASIDE = re.compile(r"(?:^|\s)(?:sidebar|widget-area)(?:$|\s)|related|similar|recommend|also|aussi")
BUYING = re.compile(
    r"\W*(?:buy|book|get tickets?|tickets?|billet|reserv|achet|karten|register|rsvp|s'inscri)"
)

Anchors = dict[HtmlElement, str]


@dataclass(frozen=True)
class Group:
    anchors: Anchors
    """Each link's canonical address."""
    cards: frozenset[HtmlElement]
    quality: float
    """From 0 to 1, how much one of its links looks like that of a document."""
    named: bool
    """Whether its addresses or markup use the dataset's words."""

    @property
    def urls(self) -> set[str]:
        return set(self.anchors.values())

    @property
    def weight(self) -> float:
        return self.quality**2 * math.log2(len(self.urls))


def is_dated(text: str, language: str = "") -> bool:
    return bool(find_dates(text[:LONGEST_CARD], language))


def language_of(page: Page) -> str:
    return page.html.get("lang", "").lower()[:2]


def document_links(page: Page, vocabulary: str) -> Group | None:
    here = canonical(page.url).removesuffix("index.html").rstrip("/")
    targets = page.targets(page.select("a[href]")[:MAX_LINKS])
    anchors = {
        anchor: key
        for anchor, url in targets.items()
        if (key := canonical(url)).removesuffix("index.html").rstrip("/") != here
        and not NO_DOCUMENT.search(key.lower())
        and (urlsplit(key).path != "/" or urlsplit(key).query or urlsplit(key).fragment)
    }
    alike: dict[object, Anchors] = defaultdict(dict)
    for anchor, url in anchors.items():
        alike[_path(anchor), _shape(url)][anchor] = url
        alike[_slot(anchor), _site(url)][anchor] = url
        alike[_slot(anchor), _shape(url)][anchor] = url
        alike[_shape(url), framed(anchor)][anchor] = url
    text_of = cache(lambda element: shown_text(element)[:LONGEST_CARD])
    dated = cache(lambda element: is_dated(text_of(element), language_of(page)))
    distinct = {tuple(one): one for one in alike.values()}
    groups = [_judged(one, page, vocabulary, text_of, dated) for one in distinct.values()]
    best = max(groups, key=lambda group: group.weight, default=None)
    if best is None or not best.weight or best.quality < PLAUSIBLE:
        return None
    # A list often goes on in another layout: featured items, or the months to come.
    shapes, joined = {_shape(url) for url in best.urls}, dict(best.anchors)
    within = {inner for card in best.cards for inner in card.iter("a")}
    for group in groups:
        if group.quality >= best.quality * 0.8 and {_shape(url) for url in group.urls} <= shapes:
            joined |= {anchor: url for anchor, url in group.anchors.items() if anchor not in within}
    return Group(joined, best.cards, best.quality, best.named)


def selection(page: Page, group: Group, vocabulary: str) -> tuple[str, str]:
    """Return the selector and the pattern of addresses that find a group's links, and few others."""
    wanted, targets = group.urls, page.targets(page.select("a[href]")[:MAX_LINKS])
    keys = {anchor: canonical(url) for anchor, url in targets.items()}
    patterns = {
        pattern: {anchor for anchor, url in targets.items() if re.search(pattern, url)}
        for pattern in ("", *_patterns({targets[anchor] for anchor in group.anchors}))
    }

    def merit(selector: str, pattern: str, anchors: Iterable[HtmlElement]) -> float:
        found = {keys[anchor] for anchor in anchors if anchor in patterns[pattern]}
        fit = len(found & wanted) / len(found | wanted)
        return (
            100 * fit
            - selectors.awkwardness(selector, vocabulary)
            - bool(pattern) * (1.5 + len(pattern) / 20)
        )

    shown = [anchor for anchor, url in keys.items() if url in wanted and not framed(anchor)] or [
        *group.anchors
    ]
    matches = selectors.matches(list(targets), shown)
    options = [(selector, pattern) for selector in sorted(matches) for pattern in patterns]
    likeliest = sorted(options, key=lambda option: -merit(*option, matches[option[0]]))[:20]
    return max(likeliest, key=lambda option: merit(*option, page.select(option[0])))


def _judged(
    anchors: Anchors,
    page: Page,
    vocabulary: str,
    text_of: Callable[[HtmlElement], str],
    dated: Callable[[HtmlElement], bool],
) -> Group:
    cards = _cards(anchors)
    urls = [fold(unquote(urlsplit(url)._replace(scheme="", netloc="").geturl())) for url in cards]
    texts = [text_of(card) for card in cards.values()]
    first = {url: anchor for anchor, url in reversed(anchors.items())}.values()
    around = [
        " ".join(up.get("class", "") for up in (one, *one.iterancestors())[:5] if up.tag != "body")
        for one in first
    ]
    in_address = fmean(bool(re.search(vocabulary, url)) for url in urls)
    in_markup = fmean(bool(re.search(vocabulary, words.lower())) for words in around)
    # In a list that is grouped by day, a card gives only its hour.
    timely = fmean(1 if dated(card) else 0.6 * bool(find_times(text_of(card))) for card in cards.values())
    worded = fmean(len(re.findall(r"[^\W\d]{2,}", text)) >= 3 for text in texts)
    varied = len({re.sub(r"[\d\W]+", "", text) for text in texts}) / len(texts)
    pictured = fmean(bool(card.xpath(".//img | .//h2 | .//h3 | .//h4")) for card in cards.values())
    quality = 0.45 * timely + 0.2 * in_address + 0.1 * in_markup + 0.25 * pictured
    quality *= (0.4 + 0.6 * worded) * (0.6 + 0.4 * varied)
    for share, cost in (
        (fmean(map(framed, first)), 0.85),
        (fmean(map(_aside, first)), 0.5),
        (fmean(bool(SIDEWAYS.search(url)) for url in urls), 0.6),
        (fmean(bool(NEWS.search(url.rstrip("/").rpartition("/")[0] + "/")) for url in urls), 0.5),
        (fmean(_site(url) != _site(page.url) for url in cards), 0.45),
        (fmean(bool(BUYING.match(fold(text_of(one)))) for one in first), 0.3),
    ):
        quality *= 1 - share * cost
    return Group(anchors, frozenset(cards.values()), quality, max(in_address, in_markup) > 0.5)


def _cards(anchors: Anchors) -> dict[str, HtmlElement]:
    """Return the largest element around each document's link that holds no other of the group."""
    owners = owners_of(anchors)
    cards: dict[str, HtmlElement] = {}
    for anchor, url in anchors.items():
        own = [anchor, *(up for up in anchor.iterancestors() if owners[up])]
        cards.setdefault(url, own[-1] if own[-1].getparent() is not None else own[:2][-1])
    return cards


def _path(anchor: HtmlElement) -> tuple[object, ...]:
    return tuple(up.tag for up in anchor.iterancestors())


def _slot(anchor: HtmlElement) -> tuple[object, ...]:
    return _path(anchor), *(
        tuple(selectors.classes(one)[:1]) for one in (anchor, *anchor.iterancestors())[:2]
    )


def _site(url: str) -> str:
    return urlsplit(url).netloc.removeprefix("www.")


def _shape(url: str) -> tuple[object, ...]:
    parts = urlsplit(url)
    steps = re.sub(r"\d+", "9", parts.path).removesuffix("index.html").strip("/").split("/")
    names = frozenset(name for name, _ in parse_qsl(parts.query))
    return _site(url), len(steps), steps[0] if len(steps) > 1 or names else "", names


def framed(anchor: HtmlElement) -> bool:
    """Say whether a link is in the site's menus, header or footer. A card may have a header of its own."""
    for up in anchor.iterancestors():
        if up.tag in ("article", "main", "body"):
            return False
        if up.tag in ("nav", "footer", "header") or CHROME.search(
            f"{up.get('class', '')} {up.get('id', '')}"
        ):
            return len(up.findall(".//h1")) == 0 or up.tag == "nav"
    return False


def _aside(anchor: HtmlElement) -> bool:
    ancestors = [up for up in anchor.iterancestors() if up.tag not in ("body", "html")]
    return any(
        up.tag == "aside" or ASIDE.search(f"{up.get('class', '')} {up.get('id', '')}") for up in ancestors
    )


def _patterns(urls: set[str]) -> list[str]:
    paths = [re.sub(r"^\w+://[^/]+", "", url) for url in urls]
    start = re.match(r"[^\d]*[/=?]|", commonprefix(paths))
    prefix = re.escape(start[0] if start else "").replace(r"\-", "-")
    depths = Counter(path.strip("/").count("/") for path in paths)
    deep = [f"^https?://[^/]+(/[^/?]+){{{min(depths) + 1},{max(depths) + 1}}}/?$"]
    return [prefix, f"{prefix}[^?#]", rf"{prefix}\d", *deep] if len(prefix) > 1 else deep
