"""Finds the items of a list whose documents have no page of their own."""

import re
from collections import defaultdict

from lxml.html import HtmlElement

from glaneur.extract.dates import find_dates
from glaneur.pipeline.survey import selectors
from glaneur.pipeline.survey.signs import LONGEST_CARD, Signs

FEWEST_ITEMS = 3
FEWEST_LETTERS = 6
DATED_SHARE = 0.7


def item_selector(signs: Signs) -> str | None:
    """Of the runs of like elements that each hold one date and a name, select the one that says the most."""
    runs: dict[object, list[HtmlElement]] = defaultdict(list)
    elements = signs.page.select("li, tr, article, div, p, section, dl, details")
    for element in elements:
        path = tuple(one.tag for one in (element, *element.iterancestors()))
        runs[path, tuple(selectors.classes(element)[:1])].append(element)
    best: list[HtmlElement] = []
    merit = (0, 0)
    for run in runs.values():
        if len(run) >= FEWEST_ITEMS and not signs.framed(run[0]):
            names = {element: name for element in run if (name := _name(signs.text(element), signs.language))}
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
        return 100 * overlap - selectors.awkwardness(selector, signs.vocabulary)

    return max(sorted(found), key=fit)


def _name(text: str, language: str) -> str:
    dates = find_dates(text, language) if len(text) < LONGEST_CARD else []
    if not 0 < len({(one.day, one.month) for one in dates}) <= 2:
        return ""
    letters = re.sub(r"[\W\d]+", "", text[: dates[0].start] + text[dates[0].end :])
    return letters if len(letters) >= FEWEST_LETTERS else ""
