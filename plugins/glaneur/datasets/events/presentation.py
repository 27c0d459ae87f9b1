"""Finds an event's title, picture, category and audience."""

import re

from glaneur.capture.heading import own_title
from glaneur.capture.structured import types_of
from glaneur.capture.words import squeeze
from glaneur.datasets.events import booking, towns
from glaneur.datasets.events.categories import announced, built_in
from glaneur.datasets.events.description import description_of
from glaneur.datasets.events.schema_org import Thing, addresses, stated, text_of
from glaneur.extract.dates import WrittenDate
from glaneur.extract.page_text import PageText
from glaneur.extract.quotes import Stated
from glaneur.extract.times import find_times

OPENING = 600
IN_A_NAME = re.compile(
    r"(?i:\b(?:salles? des?|comités? des|place du|au|du) \w+)|(?i:th[ée][âa]tre|opéra) (?=d[eu'’]|[A-Z])"
)
JOINTS = r"(?:[\s,:|/·•–—-]|\b(?:le|du|à|les|on|at|am|um|de)\b)"
GENRE = re.compile(
    r"^(?:categor|genre|type|them|rubrique|discipline|kategorie)[\w' ]{0,20}(?::\s|\n)(.+)", re.M
)
AUDIENCE = re.compile(
    r"\b(?:(?:des|a partir de|de \d\d? a) \d\d? (?:ans|mois)|tout public|jeune public|all ages|"
    r"ages? \d\d?(?:\+|-\d\d?| and up)|ab \d\d? jahren)(?!\w)"
)
CREDIT = re.compile(
    r"^(?:©|(?:credits? )?(?:photos?|foto|visuel|image)(?: credit)? ?(?::|©|by\b)) ?(?!\d| ?\d)(.{3,60})$",
    re.M,
)


def title(page: PageText, event: Thing) -> Stated | None:
    name, heading = text_of(event.get("name")), page.capture.heading
    if name and without_schedule(page, name) == name and squeeze(name) in squeeze(heading):
        return stated(name)
    # A touring event may be headed by its town alone.
    fuller = own_title(page.capture.title, page.capture.site_name)
    if heading != fuller and heading in fuller and (town := towns.introduced(page, heading)):
        heading = fuller if town.value == heading else heading
    # Under a heading that is only a date, the name comes next.
    below = page.lines[page.heading_row + 1 : page.heading_row + 5]
    for line in (heading, *(line for line in below if line not in page.capture.places)):
        if len(line) < 250 and (words := without_schedule(page, line)):
            return Stated(words, words)
    return stated(name) if name else None


def without_schedule(page: PageText, line: str) -> str:
    """Drop the date and time that open or close a heading."""
    dates = [one for one in page.dates_in(line) if not _is_in_the_name(line, one)]
    spans = sorted((one.start, one.end) for found in (dates, find_times(line)) for one in found)
    start, end = 0, len(line)
    for first, last in spans:
        if re.fullmatch(rf"(?:{JOINTS}|»)*", line[start:first], re.I):
            start = last
    for first, last in reversed(spans):
        if first >= start and re.fullmatch(rf"(?:{JOINTS}|[!.])*", line[last:end], re.I):
            end = first
    words = line[start:end]
    words = re.sub(r"^[\s,:|/·•–—-]+", "", words) if start else words
    words = re.sub(rf"{JOINTS}{{1,12}}$", "", words) if end < len(line) else words
    # One small word before a date is a weekday, misspelt or in another language.
    stray = end < len(line) and words.isalpha() and words.islower()
    return words if any(map(str.isalnum, words)) and not stray else ""


def _is_in_the_name(line: str, written: WrittenDate) -> bool:
    """Return whether a date is part of the title, as a day in history or in "Cérémonie du 11 novembre"."""
    if written.year:
        return written.year < 2000
    ends_it = written.end == len(line) and line.endswith(" du ", 0, written.start)
    return ends_it and written.weekday is None and not written.until


def details(page: PageText, event: Thing) -> dict[str, Stated]:
    description = description_of(page, event)
    found = {
        "description": description,
        "image": _image(page, event),
        "category": _category(page, event, description),
        "audience": _quoted(page, AUDIENCE.search(page.folded)),
        "image_credit": _quoted(page, CREDIT.search(page.folded), 1),
        "booking_url": booking.address(page, event),
        "booking_contact": booking.contact(page),
    }
    return {name: one for name, one in found.items() if one}


def _quoted(page: PageText, match: re.Match[str] | None, group: int = 0) -> Stated | None:
    words = page.text[match.start(group) : match.end(group)] if match else ""
    return Stated(words, words) if words else None


def _image(page: PageText, event: Thing) -> Stated | None:
    if declared := addresses(page, event.get("image")):
        return stated(declared[0])
    return Stated(page.capture.images[0], page.capture.images[0]) if page.capture.images else None


def _category(page: PageText, event: Thing, description: Stated | None) -> Stated | None:
    """Return the event's category.

    Look at the schema.org type, the title, a label, the tags beside the heading, then the first words.
    """
    categories = page.context.settings.get("categories") or built_in()
    if marked := announced(categories, types_of(event)):
        return stated(marked.value, marked.quote)
    named, row = title(page, {}), page.heading_row
    labelled = (page.text[match.start(1) : match.end(1)] for match in GENRE.finditer(page.folded))
    nearby = page.lines[max(row - 2, 0) : row + 7]
    tags = (line for line in nearby if len(line) < 30 and line not in page.capture.places)
    opening = description.value[:OPENING] if description and description.source == "text" else ""
    texts = (named.value if named else "", *labelled, *tags, opening)
    # "Théâtre des Halles" and "salle de concert" are places, and say nothing of what is on.
    return announced(categories, (IN_A_NAME.sub("|", text) for text in texts))
