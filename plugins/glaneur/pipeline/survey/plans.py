"""The ways of listing what a page itself shows, the best first."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from urllib.parse import urlsplit

from lxml.html import HtmlElement

from glaneur.acquire.page import Page
from glaneur.pipeline.survey import links, onward
from glaneur.pipeline.survey.items import item_selector
from glaneur.pipeline.survey.plan import Call, Plan
from glaneur.pipeline.survey.signs import Signs

SURE, SURE_OF_A_FEW = 0.4, 0.65
MOST_SUGGESTIONS = 8
DOMINANT_SHARE = 0.4
FRAME = "self::nav or self::header or self::footer or self::head"


def own_plans(page: Page, url: str, vocabulary: str) -> Iterator[Plan]:
    signs = Signs(page, vocabulary)
    group = links.document_links(signs)
    pages, paged = onward.paging(page, group.urls if group else set(), url)
    if group:
        selector, pattern = links.selection(signs, group)
        take = Call("page.links", (selector,), {"match": pattern} if pattern else {})
        about = " ".join([urlsplit(page.url).path, *map(signs.text, page.select("h1"))])
        sure = group.quality >= (SURE if len(group.urls) > 3 else SURE_OF_A_FEW) and (
            group.named or signs.uses_words(about)
        )
        long = sure and len(group.urls) > MOST_SUGGESTIONS and links.shape(page.url) not in group.shapes
        dominant = long or _dominate(group.cards, signs)
        yield Plan(f"one list of links, {paged}", take, pages, sure=sure, dominant=dominant)
    if (items := item_selector(signs)) and _dominate(page.select(items), signs):
        assumes = f"one list whose items have no page of their own, {paged}"
        yield Plan(assumes, Call("page.items", (items,)), pages, sure=False)


def in_browser(plan: Plan, **gestures: object) -> Plan:
    """Only the listing is rendered. Whether the documents need it too is seen when they are read."""
    options = gestures or {"browser": True}
    return replace(plan, pages=plan.pages and replace(plan.pages, options={**plan.pages.options, **options}))


def _dominate(cards: Iterable[HtmlElement], signs: Signs) -> bool:
    frame = signs.page.html.xpath(f"//*[{FRAME}][not(ancestor::*[{FRAME} or self::article])]")
    own = len(signs.text(signs.page.html)) - sum(len(signs.text(part)) for part in frame)
    return sum(len(signs.text(card)) for card in cards) >= own * DOMINANT_SHARE
