"""The ways of listing what a page itself shows, the best first."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from lxml.html import HtmlElement

from glaneur.acquire.cards import shown_text
from glaneur.acquire.page import Page
from glaneur.pipeline.survey import links, onward
from glaneur.pipeline.survey.items import item_selector
from glaneur.pipeline.survey.plan import Call, Plan

MOST_SUGGESTIONS = 8
DOMINANT_SHARE = 0.4


def own_plans(page: Page, url: str, vocabulary: str) -> Iterator[Plan]:
    group = links.document_links(page, vocabulary)
    pages, paged = onward.paging(page, group.urls if group else set(), url)
    if group:
        selector, pattern = links.selection(page, group, vocabulary)
        take = Call("page.links", (selector,), {"match": pattern} if pattern else {})
        sure = group.quality >= links.SURE and group.named
        dominant = (sure and len(group.urls) > MOST_SUGGESTIONS) or _dominate(group.cards, page)
        yield Plan(f"one list of links, {paged}", take, pages, sure=sure, dominant=dominant)
    if items := item_selector(page, vocabulary):
        assumes = f"one list whose items have no page of their own, {paged}"
        dominant = _dominate(page.select(items), page)
        if dominant:
            yield Plan(assumes, Call("page.items", (items,)), pages, sure=False)


def in_browser(plan: Plan, **gestures: object) -> Plan:
    """Only the listing is rendered. Whether the documents need it too is seen when they are read."""
    options = gestures or {"browser": True}
    return replace(plan, pages=plan.pages and replace(plan.pages, options={**plan.pages.options, **options}))


def _dominate(cards: Iterable[HtmlElement], page: Page) -> bool:
    frame = page.html.xpath(
        "(//nav | //header | //footer)[not(ancestor::nav or ancestor::header or ancestor::footer or ancestor::article)] | //head"
    )
    own = len(shown_text(page.html)) - sum(len(shown_text(part)) for part in frame)
    return sum(len(shown_text(card)) for card in cards) >= own * DOMINANT_SHARE
