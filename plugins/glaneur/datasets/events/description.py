"""Finds the page's description of its event, without the practical notes around it."""

import re

from glaneur.capture.words import fold, squeeze
from glaneur.datasets.events.schema_org import Thing, stated, text_of
from glaneur.extract.page_text import PageText
from glaneur.extract.quotes import Stated

PARAGRAPH = 80
LINES_BETWEEN = 3
PRACTICAL = re.compile(
    r"https?://|\w@\w|\bcookies\b|newsletter|javascript|navigateur|browser|this entry was|cet article a ete|"
    r"^\W*(?:infos?|informations?|renseignements?|reservations?|inscriptions?|tarifs?|billetterie|tickets?|"
    r"contact|organise par|production|coproduction|avec le soutien)\b"
)


def description_of(page: PageText, event: Thing) -> Stated | None:
    """Return the first run of prose under the heading that holds a paragraph, whole."""
    stamped = {page.row(one.start) for one in page.dates if page.is_stamp(one)}
    runs: list[list[int]] = []
    for row in range(page.heading_row + 1, len(page.lines)):
        if row not in stamped and _is_prose(page.lines[row]) and page.lines[row] not in page.capture.title:
            if not runs or row - runs[-1][-1] > LINES_BETWEEN:
                runs.append([])
            runs[-1].append(row)
    run = min(runs, key=lambda rows: all(len(page.lines[row]) < PARAGRAPH for row in rows), default=[])
    text = "\n".join(page.lines[run[0] : run[-1] + 1]) if run else ""
    summary = text_of(event.get("description"))
    if len(summary) > len(text) and squeeze(summary) != squeeze(text_of(event.get("name"))):
        return stated(summary, summary[:PARAGRAPH])
    return Stated(text, text[:PARAGRAPH]) if text else None


def _is_prose(line: str) -> bool:
    if len(line) <= 30 or sum(map(str.isdigit, line)) > len(line) / 10:
        return False
    ends_a_sentence = re.search(r"(?:[^\W\d]{3}|[»”)]|\dh\d*) ?[.!?…](?: |$)", line)
    is_a_sentence = ends_a_sentence or sum(word.islower() for word in line.split()) > 12
    return bool(is_a_sentence) and not (len(line) < 200 and PRACTICAL.search(fold(line)))
