"""Finds which of a page's links lead to its documents.

Links that sit in the same place of the markup, or whose addresses have the same shape, make a group.
The best group is the one whose cards hold dates and names of their own, outside the site's menus.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import takewhile
from statistics import fmean
from urllib.parse import parse_qsl, urlsplit

from lxml.html import HtmlElement

from glaneur.acquire.addresses import canonical
from glaneur.acquire.cards import owners_of
from glaneur.authoring.survey import selectors
from glaneur.authoring.survey.signals import PageSignals, host_of

MAX_LINKS = 5000
PLAUSIBLE = 0.12
NEARLY_AS_GOOD, FAIRLY_GOOD = 0.8, 0.65
NO_DOCUMENT = re.compile(
    r"\.(?:jpe?g|png|gif|webp|svg|pdf|ics|zip|mp[34]|docx?|xml|rss)$|[?&](?:i?cal|outlook-ical|format|share|"
    r"add-to-cart|replytocom)=|/(?:page[/-]\d+|feed|ical|login|cart|share\w*)/?(?:index\.html)?$|\?paged?=\d+$"
)
LINKS = "//a[@href] | //*[@data-href or @data-url][not(.//a[@href])][.//h2 or .//h3 or .//h4]"
STALE_COST = 0.5

Anchors = dict[HtmlElement, str]


@dataclass(frozen=True)
class Group:
    anchors: Anchors
    """Each link's canonical address."""
    cards: list[HtmlElement]
    quality: float
    named: bool
    """Whether its addresses or markup use the dataset's words."""
    stale: float
    """The share of its addresses that lack those words, and are of a shape whose dates are all past."""

    @property
    def urls(self) -> set[str]:
        return set(self.anchors.values())

    @property
    def shapes(self) -> set[tuple[object, ...]]:
        return set(map(shape, self.urls))


def document_links(signals: PageSignals) -> Group | None:
    """Return the best group of links, joined with the groups that continue it."""
    alike: dict[object, Anchors] = defaultdict(dict)
    for anchor, key in _candidates(signals).items():
        path = tuple(up.tag for up in anchor.iterancestors())
        slot = (path, *(tuple(selectors.classes(one)[:1]) for one in (anchor, *anchor.iterancestors())[:2]))
        form, host = shape(key), host_of(key)
        # Where a card's links are side by side, only what they wrap tells them apart.
        wraps = tuple(child.tag for child in anchor)
        for kind in (
            *((path, form), (slot, form), (form, signals.in_site_frame(anchor))),
            *((slot, host), (slot, host, wraps), (slot, wraps)),
        ):
            alike[kind, anchor in signals.news_or_past][anchor] = key
    groups = [
        _scored_group(anchors, signals) for anchors in {tuple(one): one for one in alike.values()}.values()
    ]
    groups = _demote_stale([group for group in groups if group.quality >= PLAUSIBLE], signals)
    best = max(groups, key=lambda group: group.quality**2 * math.log2(len(group.urls)), default=None)
    if best is None or len(best.urls) < 2:
        return None
    # A list often goes on in another layout (featured items, the months to come), or under other addresses.
    joined, shapes = dict(best.anchors), best.shapes
    within = {inner for card in best.cards for inner in card.iter()}
    for group in groups:
        similar = group.shapes <= shapes or _is_another_section(group, best, signals)
        extends = _extends(group, best, signals)
        # Links to other hosts mark a group down, which their dates make up for.
        least = FAIRLY_GOOD if extends and all(map(signals.date_score, group.cards)) else NEARLY_AS_GOOD
        if (similar or extends) and group.quality >= best.quality * least:
            joined |= {anchor: url for anchor, url in group.anchors.items() if anchor not in within}
    return replace(best, anchors=joined)


def lone_link(signals: PageSignals) -> Group | None:
    """Return the link of a list of one, whose card holds every date that the page gives."""
    own: dict[str, Anchors] = defaultdict(dict)
    for anchor, url in _candidates(signals).items():
        if not signals.outside_content(anchor):
            own[url][anchor] = url
    dated = []
    for anchors in own.values():
        near = takewhile(signals.may_be_card, (first := next(iter(anchors)), *first.iterancestors())[:4])
        if (card := next((up for up in near if signals.date_score(up) == 1), None)) is not None:
            dated.append(replace(_scored_group(anchors, signals), cards=[card]))
    best = max(dated, key=lambda group: (group.quality, len(group.anchors)), default=None)
    return (
        best
        if best and not signals.is_past(best.cards[0]) and not signals.dated_beyond(best.cards[0])
        else None
    )


def selection(signals: PageSignals, group: Group) -> tuple[str, str]:
    """Return the selector and the pattern of addresses that find a group's links, and few others."""
    page, wanted = signals.page, group.urls
    targets = _targets(signals)
    keys = {anchor: canonical(url) for anchor, url in targets.items()}
    patterns = {
        pattern: {anchor for anchor, url in targets.items() if re.search(pattern, url)}
        for pattern in ("", *_patterns([targets[anchor] for anchor in group.anchors]))
    }

    def score(option: tuple[str, str], anchors: Iterable[HtmlElement]) -> float:
        selector, pattern = option
        found = {keys[anchor] for anchor in anchors if anchor in patterns[pattern]}
        length = bool(pattern) * (1.5 + len(pattern) / 20)
        fit = len(found & wanted) / len(found | wanted)
        return (
            max(100, 10 * len(wanted)) * fit - selectors.selector_cost(selector, signals.vocabulary) - length
        )

    def best_of(matches: Mapping[str, list[HtmlElement]]) -> tuple[str, str]:
        options = [(selector, pattern) for selector in sorted(matches) for pattern in patterns]
        likeliest = sorted(options, key=lambda option: -score(option, matches[option[0]]))[:20]
        return max(likeliest, key=lambda option: score(option, page.select(option[0])))

    shown = [anchor for anchor, url in keys.items() if url in wanted and not signals.in_site_frame(anchor)]
    first, _ = best_of(matches := selectors.matches(list(targets), shown or list(group.anchors)))
    # Featured items may share no markup with the rest, and need a selector of their own.
    taken = {keys[anchor] for anchor in matches[first]}
    others = selectors.matches(list(targets), [anchor for anchor in shown if keys[anchor] not in taken])
    return best_of(matches | {f"{first}, {other}": matches[first] + more for other, more in others.items()})


def shape(url: str) -> tuple[object, ...]:
    """Return what similar addresses share: host, depth, first folder and parameter names."""
    parts = urlsplit(url)
    steps = re.sub(r"\d+", "9", _bare(parts.path)).lstrip("/").split("/")
    names = frozenset(name for name, _ in parse_qsl(parts.query))
    return host_of(url), len(steps), steps[0] if len(steps) > 1 or names else "", names


def _targets(signals: PageSignals) -> Anchors:
    return signals.page.targets(signals.page.html.xpath(LINKS)[:MAX_LINKS])


def _candidates(signals: PageSignals) -> Anchors:
    here = _bare(canonical(signals.page.url))
    keys = {anchor: canonical(url) for anchor, url in _targets(signals).items()}
    return {
        anchor: key
        for anchor, key in keys.items()
        if _bare(key) != here and _bare(key).count("/") > 2 and not NO_DOCUMENT.search(key.lower())
    }


def _demote_stale(groups: list[Group], signals: PageSignals) -> list[Group]:
    """Lower the quality of groups that are all past, if another is upcoming: they are the site's news."""
    if any(
        fmean(signals.date_score(card) and not signals.is_past(card) for card in one.cards) > 0.5
        for one in groups
    ):
        return [replace(one, quality=one.quality * (1 - STALE_COST * one.stale)) for one in groups]
    return groups


def _is_another_section(group: Group, best: Group, signals: PageSignals) -> bool:
    """Return whether a group is a separate dated list, such as exhibitions after the shows."""
    return all(signals.uses_words(urlsplit(url).path) for url in group.urls) and all(
        signals.date_score(card) == 1 and best.anchors.keys().isdisjoint(card.iter()) for card in group.cards
    )


def _extends(group: Group, best: Group, signals: PageSignals) -> bool:
    """Return whether a group holds the best one, and more that are dated like it."""
    if not group.anchors.keys() >= best.anchors.keys():
        return False
    more = [card for card in group.cards if best.anchors.keys().isdisjoint(card.iter())]
    past = all(map(signals.is_past, best.cards))
    dated = [signals.date_score(card) * (past or not signals.is_past(card)) for card in more]
    return not more or 2 * fmean(dated) >= fmean(map(signals.date_score, best.cards))


def _bare(url: str) -> str:
    return url.removesuffix("index.html").rstrip("/")


def _scored_group(anchors: Anchors, signals: PageSignals) -> Group:
    """Find each link's card, and score the group.

    A card is the largest element around a link that holds no other address of the group.
    """
    owners, cards = owners_of(anchors), []
    first = {url: anchor for anchor, url in reversed(anchors.items())}
    for anchor in first.values():
        own = list(takewhile(lambda up: owners[up] and signals.may_be_card(up), anchor.iterancestors()))
        cards.append([anchor, *own][: None if len(first) > 1 else 2][-1])
    live = {shape(url) for url, card in zip(first, cards, strict=True) if not signals.is_past(card)}
    stale = fmean(shape(url) not in live and not signals.uses_words(urlsplit(url).path) for url in first)
    return Group(anchors, cards, signals.quality(first, cards), max(signals.named(first)) > 0.5, stale)


def _patterns(urls: list[str]) -> list[str]:
    """Describe addresses by how they start, less any number such as a year, by depth or by parameter."""
    paths = sorted(re.sub(r"^\w+://[^/]+", "", url) for url in urls)
    starts = [paths[0][: cut.end()] for cut in re.finditer("[/=?]", re.split(r"\d", paths[0])[0])]
    shared = max((start for start in starts if paths[-1].startswith(start)), key=len, default="")
    prefix = re.escape(shared).replace(r"\-", "-")
    depths = [path.strip("/").count("/") + 1 for path in paths]
    deep = f"^https?://[^/]+(/[^/?]+){{{min(depths)},{max(depths)}}}/?$"
    starting = [prefix, f"{prefix}[^?#]", rf"{prefix}\d", f"{prefix}[^?]+$"] if len(prefix) > 1 else []
    names = set.intersection(*(set(re.findall(r"[?&](\w+)=", path)) for path in paths))
    return [*starting, deep, *(f"[?&]{name}=" for name in sorted(names))]
