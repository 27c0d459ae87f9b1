"""Makes plans that list the links or the items on a page itself."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from urllib.parse import urlsplit

from glaneur.acquire.page import Page
from glaneur.authoring.survey import links, pagination
from glaneur.authoring.survey.items import listed_items
from glaneur.authoring.survey.plan import Call, Plan
from glaneur.authoring.survey.signals import PageSignals
from glaneur.extract.times import find_times

SURE, SURE_OF_A_FEW = 0.4, 0.65
MOST_SUGGESTIONS = 8
DOMINANT_SHARE = 0.4
FRAME = "self::nav or self::header or self::footer or self::head"
OF_ONE_THING = re.compile(r"(?:[^/-]+-){3,}[^/]+|\d{5,}")
"""The last step of an address that is a whole title, or an id."""


def own_plans(page: Page, url: str, vocabulary: str, today: date) -> Iterator[Plan]:
    """Yield a plan for the page's best group of links, then one for items that have no page."""
    signals = PageSignals(page, vocabulary, today)
    group = links.document_links(signals)
    pages, paged = pagination.paging(page, group.urls if group else set(), url, today)
    path, title = urlsplit(page.url).path.rstrip("/"), " ".join(map(signals.text, page.select("h1")))
    named, step = signals.uses_words(f"{path} {title}"), path.rpartition("/")[2]
    # The page of one thing may show the whole programme below it.
    single = bool(OF_ONE_THING.fullmatch(step)) and not signals.uses_words(f"{step} {title}")
    if group:
        good = group.quality >= (SURE if len(group.urls) > 3 else SURE_OF_A_FEW)
        sure = good and (group.named or named) and not single
        long = sure and len(group.urls) > MOST_SUGGESTIONS and links.shape(page.url) not in group.shapes
        dominant = long or (_fill_the_page(map(signals.text, group.cards), signals) and not single)
        # A home page shows much else, and is not that of one thing.
        home = sure and not path and not urlsplit(page.url).query
        take = _links_call(signals, group)
        yield Plan("one list of links", take, pages, sure=sure, dominant=dominant or home, paging=paged)
    if (items := listed_items(signals)) and _fill_the_page(items.texts, signals):
        # Minutes and notices are dated too, but give no hour.
        timed = 2 * sum(bool(find_times(text)) for text in items.texts) >= len(items.texts)
        if named or timed or signals.uses_words(f"{items.selector} {page.html.findtext('.//title')}"):
            take = Call("page.items", (items.selector,), {"under": items.under} if items.under else {})
            assumes = "one list whose items have no page of their own"
            yield Plan(assumes, take, pages, sure=False, dominant=not single, paging=paged)


def lone_plans(page: Page, url: str, vocabulary: str, today: date) -> Iterator[Plan]:
    """Yield a plan for a list of one link, if the page's address or heading names it as a list."""
    signals = PageSignals(page, vocabulary, today)
    names = (urlsplit(page.url).path.rstrip("/").rpartition("/")[2], *map(signals.text, page.select("h1")))
    if any(map(signals.uses_words, names)) and (lone := links.lone_link(signals)):
        pages, paged = pagination.paging(page, lone.urls, url, today)
        take = _links_call(signals, lone)
        yield Plan("a list of links that held only one", take, pages, sure=False, paging=paged)


def in_browser(plan: Plan, **gestures: object) -> Plan:
    """Return the plan with its listing rendered in a browser. Its documents are still fetched plainly."""
    options = gestures or {"browser": True}
    return replace(plan, pages=plan.pages and replace(plan.pages, options={**plan.pages.options, **options}))


def _links_call(signals: PageSignals, group: links.Group) -> Call:
    selector, pattern = links.selection(signals, group)
    return Call("page.links", (selector,), {"match": pattern} if pattern else {})


def _fill_the_page(texts: Iterable[str], signals: PageSignals) -> bool:
    """Return whether the texts are a large share of the page, less its menus, header and footer."""
    frame = signals.page.html.xpath(f"//*[{FRAME}][not(ancestor::*[{FRAME} or self::article])]")
    own = len(signals.text(signals.page.html)) - sum(len(signals.text(part)) for part in frame)
    return sum(map(len, texts)) >= own * DOMINANT_SHARE
