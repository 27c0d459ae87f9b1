"""Finds the items of a list whose documents have no page of their own."""

import re
from collections import defaultdict
from dataclasses import dataclass

from lxml.html import HtmlElement

from glaneur.authoring.survey import selectors
from glaneur.authoring.survey.signals import LONGEST_CARD, PageSignals
from glaneur.capture.fragment import HEADINGS, extent
from glaneur.extract.dates import find_dates
from glaneur.extract.times import find_times

FEWEST_ITEMS = 3
FEWEST_LETTERS = 6
DATED_SHARE = 0.7


@dataclass(frozen=True)
class Items:
    selector: str
    under: str | None
    """The selector of the days that they are listed under, if they give only an hour themselves."""
    texts: list[str]


def listed_items(signals: PageSignals) -> Items | None:
    """Return the largest run of similar elements that each hold a date and a name."""
    runs: dict[object, list[HtmlElement]] = defaultdict(list)
    elements = signals.page.select("li, tr, article, div, p, section, dl, details, h2, h3, h4")
    texts: dict[HtmlElement, str] = {}
    days: dict[HtmlElement, HtmlElement] = {}
    day = None
    for element in elements:
        if element.tag in HEADINGS and _letters(signals.text(element), signals.language) == "":
            day = element
            continue
        text = texts[element] = " ".join(map(signals.text, extent(element)))
        if day is not None and _letters(text, signals.language) is None and find_times(text[:LONGEST_CARD]):
            days[element], texts[element] = day, f"{signals.text(day)} {text}"
        path = tuple(one.tag for one in (element, *element.iterancestors()))
        runs[path, tuple(selectors.classes(element)[:1])].append(element)
    best: list[HtmlElement] = []
    score = (0, 0)
    for run in runs.values():
        if len(run) >= FEWEST_ITEMS and not signals.in_site_frame(run[0]):
            letters = {one: _letters(texts[one], signals.language) or "" for one in run}
            names = {one: name for one, name in letters.items() if len(name) >= FEWEST_LETTERS}
            own = (len(names), sum(map(len, names.values())))
            if (
                len(names) >= len(run) * DATED_SHARE
                and len({*names.values()}) >= FEWEST_ITEMS
                and own > score
            ):
                best, score = list(names), own
    if not best:
        return None
    above = list(dict.fromkeys(days[one] for one in best if one in days))
    under = _selector(elements, above, signals) if above else None
    return Items(_selector(elements, best, signals), under, [texts[one] for one in best])


def _selector(elements: list[HtmlElement], wanted: list[HtmlElement], signals: PageSignals) -> str:
    found = selectors.matches(elements, wanted)

    def fit(selector: str) -> float:
        overlap = len({*found[selector]} & {*wanted}) / len({*found[selector], *wanted})
        return 100 * overlap - selectors.selector_cost(selector, signals.vocabulary)

    return max(sorted(found), key=fit)


def _letters(text: str, language: str) -> str | None:
    """Return what a text says besides its date, or None unless it gives one or two days."""
    dates = find_dates(text, language) if len(text) < LONGEST_CARD else []
    if not 0 < len({(one.day, one.month) for one in dates}) <= 2:
        return None
    return re.sub(r"[\W\d]+", "", text[: dates[0].start] + text[dates[0].end :])
