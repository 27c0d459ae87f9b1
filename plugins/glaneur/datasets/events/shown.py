"""Adds to a capture's text what a person sees of an event's place, and the text has left out."""

from collections.abc import Iterator

from glaneur.capture.abridge import GAP
from glaneur.capture.content import Capture
from glaneur.capture.words import fold
from glaneur.datasets.events.context_words import leading
from glaneur.datasets.events.gazetteer import find_towns
from glaneur.datasets.events.home import home
from glaneur.datasets.events.home_town import LARGE, means_the_town
from glaneur.datasets.events.towns import SET_APART
from glaneur.datasets.events.venues import names_a_kind
from glaneur.extract.page_text import PageText

FIRST_ROWS, LAST_ROWS = 100, 20
MOST_TOWNS = 2
LEAD = 70


def with_its_place(page: PageText, capture: Capture) -> Capture:
    """Return the page's capture, or that of one of its parts, as a model is to see it."""
    added = []
    if GAP in capture.text and not any(_towns(capture.text.removesuffix(capture.footer), page.language)):
        lines = page.lines[:FIRST_ROWS] + page.lines[FIRST_ROWS:][-LAST_ROWS:]
        cut: dict[str, str] = {}
        for town, words in _towns("\n".join(lines), page.language):
            cut.setdefault(town, f"{GAP} {words}")
        added = list(cut.values())[:MOST_TOWNS]
    # The label keeps the site's town from passing for the event's.
    added += [f"Site: {site}"] if (site := home(page).unshown) else []
    return capture.model_copy(update={"text": "\n".join([capture.text, *added])}) if added else capture


def _towns(text: str, language: str) -> Iterator[tuple[str, str]]:
    """Yield each town of a text, with the words that lead to it."""
    for line in (one[:1000] for one in text.split("\n")):
        for town in find_towns(line, language):
            start = line.rfind(" ", 0, max(town.start - LEAD, 0)) + 1
            lead = fold(line[start : town.start])
            # Prose names many towns, and few of them as where something is.
            is_led = SET_APART.search(lead) or leading("place.before_town").search(lead[-5:])
            # With no word before it, a village's name is as likely a title or a person.
            is_placed = is_led if lead else town.towns[0].population > LARGE
            if means_the_town(line, town) and (is_placed or names_a_kind(lead[-30:])):
                yield line[town.start : town.end], line[start : town.end]
