"""The ways of listing what a page itself shows, the best first."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from urllib.parse import urlsplit

from glaneur.acquire.page import Page
from glaneur.authoring.survey import links, pagination
from glaneur.authoring.survey.items import listed_items
from glaneur.authoring.survey.plan import Call, Plan
from glaneur.authoring.survey.signals import Signs
from glaneur.extract.times import find_times

SURE, SURE_OF_A_FEW = 0.4, 0.65
MOST_SUGGESTIONS = 8
DOMINANT_SHARE = 0.4
FRAME = "self::nav or self::header or self::footer or self::head"
OF_ONE_THING = re.compile(r"(?:[^/-]+-){3,}[^/]+|\d{5,}")
"""The last step of an address that is a whole title, or an id."""


def own_plans(page: Page, url: str, vocabulary: str, today: date) -> Iterator[Plan]:
    signs = Signs(page, vocabulary, today)
    group = links.document_links(signs)
    pages, paged = pagination.paging(page, group.urls if group else set(), url, today)
    path, title = urlsplit(page.url).path.rstrip("/"), " ".join(map(signs.text, page.select("h1")))
    named, step = signs.uses_words(f"{path} {title}"), path.rpartition("/")[2]
    # The page of one thing may show the whole programme below it.
    single = bool(OF_ONE_THING.fullmatch(step)) and not signs.uses_words(f"{step} {title}")
    if group:
        good = group.quality >= (SURE if len(group.urls) > 3 else SURE_OF_A_FEW)
        sure = good and (group.named or named) and not single
        long = sure and len(group.urls) > MOST_SUGGESTIONS and links.shape(page.url) not in group.shapes
        dominant = long or (_dominate(map(signs.text, group.cards), signs) and not single)
        # A home page shows much else, and is not that of one thing.
        home = sure and not path and not urlsplit(page.url).query
        take = _take(signs, group)
        yield Plan(f"one list of links, {paged}", take, pages, sure=sure, dominant=dominant or home)
    if (items := listed_items(signs)) and _dominate(items.texts, signs):
        # Minutes and notices are dated too, but give no hour.
        timed = 2 * sum(bool(find_times(text)) for text in items.texts) >= len(items.texts)
        if named or timed or signs.uses_words(f"{items.selector} {page.html.findtext('.//title')}"):
            take = Call("page.items", (items.selector,), {"under": items.under} if items.under else {})
            assumes = f"one list whose items have no page of their own, {paged}"
            yield Plan(assumes, take, pages, sure=False, dominant=not single)


def lone_plans(page: Page, url: str, vocabulary: str, today: date) -> Iterator[Plan]:
    """A list of one is believed only on a page that is named as a list."""
    signs = Signs(page, vocabulary, today)
    names = (urlsplit(page.url).path.rstrip("/").rpartition("/")[2], *map(signs.text, page.select("h1")))
    if any(map(signs.uses_words, names)) and (lone := links.lone_link(signs)):
        pages, paged = pagination.paging(page, lone.urls, url, today)
        yield Plan(f"a list of links that held only one, {paged}", _take(signs, lone), pages, sure=False)


def in_browser(plan: Plan, **gestures: object) -> Plan:
    """Only the listing is rendered. Whether the documents need it too is seen when they are read."""
    options = gestures or {"browser": True}
    return replace(plan, pages=plan.pages and replace(plan.pages, options={**plan.pages.options, **options}))


def _take(signs: Signs, group: links.Group) -> Call:
    selector, pattern = links.selection(signs, group)
    return Call("page.links", (selector,), {"match": pattern} if pattern else {})


def _dominate(texts: Iterable[str], signs: Signs) -> bool:
    frame = signs.page.html.xpath(f"//*[{FRAME}][not(ancestor::*[{FRAME} or self::article])]")
    own = len(signs.text(signs.page.html)) - sum(len(signs.text(part)) for part in frame)
    return sum(map(len, texts)) >= own * DOMINANT_SHARE
