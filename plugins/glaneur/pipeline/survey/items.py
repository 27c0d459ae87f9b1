"""Finds the items of a list whose documents have no page of their own."""

import re
from collections import defaultdict

from lxml.html import HtmlElement

from glaneur.acquire.cards import shown_text
from glaneur.acquire.page import Page
from glaneur.extract.dates import find_dates
from glaneur.pipeline.survey import selectors
from glaneur.pipeline.survey.links import LONGEST_CARD, framed, language_of

FEWEST_ITEMS = 3
FEWEST_LETTERS = 8
DATED_SHARE = 0.7


def item_selector(page: Page, vocabulary: str) -> str | None:
    """Of the runs of like elements that each hold one date and a name, select the one that says the most."""
    runs: dict[object, list[HtmlElement]] = defaultdict(list)
    elements = page.select("li, tr, article, div, p, section, dl, details")
    for element in elements:
        path = tuple(one.tag for one in (element, *element.iterancestors()))
        runs[path, tuple(selectors.classes(element)[:1])].append(element)
    best: list[HtmlElement] = []
    merit = (0, 0)
    for run in runs.values():
        if len(run) >= FEWEST_ITEMS and not framed(run[0]):
            names = {element: name for element in run if (name := _name(element, language_of(page)))}
            own = (len(names), sum(map(len, names.values())))
            if (
                len(names) >= len(run) * DATED_SHARE
                and len({*names.values()}) >= FEWEST_ITEMS
                and own > merit
            ):
                best, merit = list(names), own
    if not best:
        return None
    found = selectors.matches(elements, best)

    def fit(selector: str) -> float:
        overlap = len({*found[selector]} & {*best}) / len({*found[selector], *best})
        return 100 * overlap - selectors.awkwardness(selector, vocabulary)

    return max(sorted(found), key=fit)


def _name(element: HtmlElement, language: str) -> str:
    text = shown_text(element)
    dates = find_dates(text, language) if len(text) < LONGEST_CARD else []
    if not 0 < len({(one.day, one.month) for one in dates}) <= 2:
        return ""
    letters = re.sub(r"[\W\d]+", "", text[: dates[0].start] + text[dates[0].end :])
    return letters if len(letters) >= FEWEST_LETTERS else ""
