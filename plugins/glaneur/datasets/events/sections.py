"""Divides a page that announces several events, each under a heading of its own."""

import re
from itertools import pairwise

from glaneur.capture.abridge import abridge
from glaneur.capture.words import fold, squeeze
from glaneur.datasets.events import presentation, schema_org, towns
from glaneur.datasets.events.addresses import find_address
from glaneur.datasets.events.own_date import is_no_event, own_date, stands_alone
from glaneur.datasets.events.place_names import KIND
from glaneur.extract.page_text import PageText

MOST_EVENTS = 12
LINES_TO_THE_DATE = 3
# Such headings divide what is said of one event.
RUBRIC = re.compile(
    r"\W*(?:(?:les?|la|the|nos|en) )?(?:dates?|horaires?|seances?|representations?|infos?|informations?|"
    r"details?|tarifs?|prix|lieux?|ou|quand|acces|contact|inscriptions?|reservations?|billetterie|"
    r"spectacle$|scolaires?|tout public|programme|"
    r"tournee|autour|distribution|jour|matin|apres-midi|soir|debut|fin|when|where|times?|"
    r"tickets?|registration|schedule|day|session|start|end|termine?|wann|wo|anmeldung|beginn|ende|"
    r"(?:lun|mar|mercre|jeu|vendre|same)di|dimanche|\w+day|(?:mon|diens|donners|frei|sams|sonn)tag)\b"
)


def divided(page: PageText) -> tuple[PageText, list[PageText]] | None:
    """Return a page's introduction and its events, unless it is one event or a listing."""
    if schema_org.own_events(page) or is_no_event(page):
        return None
    levels = page.capture.subheadings
    rows = [row for row in range(page.heading_row + 1, len(page.lines)) if page.lines[row] in levels]
    for level in sorted({levels[page.lines[row]] for row in rows}):
        starts = [row for row in rows if levels[page.lines[row]] <= level]
        spans = list(pairwise([*starts, len(page.lines)]))[: 4 * MOST_EVENTS]
        events = {span: part for span in spans if _is_dated(part := _cut(page, range(*span)))}
        titles = {squeeze(name) for part in events.values() if (name := _events_name(part))}
        if 1 < len(events) == len(titles) <= MOST_EVENTS:
            first = min(events)[0]
            taken = {row for span in events for row in range(*span)}
            rest = _cut(page, [row for row in range(page.heading_row, len(page.lines)) if row not in taken])
            # A page that gives a date before its sections is one event, and they are its programme.
            return (
                None if own_date(_cut(page, range(first), page.heading_row)) else (rest, [*events.values()])
            )
    return None


def _cut(page: PageText, rows: range | list[int], heading: int = 0) -> PageText:
    lines, capture = [page.lines[row] for row in rows], page.capture
    body = "\n".join(lines)
    changes = {
        "heading": lines[heading],
        "title": "",
        "body": body,
        "text": abridge(lines, heading),
        "images": [],
        "published": str(page.posted_on or ""),
        "places": [words for words in capture.places if words in body],
        "links": {url: words for url, words in capture.links.items() if _only_in(words, body, page)},
    }
    return PageText(capture.model_copy(update=changes), page.context)


def _only_in(words: str, body: str, page: PageText) -> bool:
    return 0 < body.count(words) == page.text.count(words)


def _is_dated(part: PageText) -> bool:
    date = own_date(part)
    return bool(
        date and part.row(date.start) <= LINES_TO_THE_DATE and (part.times or stands_alone(part, date))
    )


def _events_name(part: PageText) -> str | None:
    """Return a section's title if it names an event.

    Under the name of a place, a date is a stop of one event's tour.
    """
    title = presentation.title(part, {})
    if not title or RUBRIC.match(fold(title.value)) or find_address(title.value):
        return None
    first = re.split(r",| [-–(]", title.value)[0]
    is_a_town = any(at == 0 and town.value == first for at, town in towns.named_in(part, first))
    is_a_venue = KIND.match(re.sub(r"^(?:l[ea]s? |l'|the )", "", fold(title.value)))
    return None if is_a_town or is_a_venue else str(title.value)
