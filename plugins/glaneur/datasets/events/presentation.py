"""Finds an event's description, picture, category and audience."""

import re

from glaneur.capture.structured import types_of
from glaneur.datasets.events import booking
from glaneur.datasets.events.categories import announced, built_in
from glaneur.datasets.events.description import description_of
from glaneur.datasets.events.schema_org import Thing, addresses, stated
from glaneur.extract.page_text import PageText
from glaneur.extract.passage import Passage
from glaneur.extract.quotes import Stated

OPENING = 600
IN_A_NAME = re.compile(
    r"(?i:\b(?:salles? des?|comités? des|place du|au|du) \w+)|(?i:th[ée][âa]tre|opéra) (?=d[eu'’]|[A-Z])"
)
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


def details(passage: Passage, event: Thing, title: str) -> dict[str, Stated]:
    page = _as_page(passage)
    description = description_of(page, event)
    found = {
        "description": description,
        "image": _image(page, event),
        "category": _category(page, event, title, description),
        "audience": _quoted(page, AUDIENCE.search(page.folded)),
        "image_credit": _quoted(page, CREDIT.search(page.folded), 1),
        "booking_url": booking.address(page, event),
        "booking_contact": booking.contact(page),
    }
    return {name: one for name, one in found.items() if one}


def _as_page(passage: Passage) -> PageText:
    """Return one of several events as a page, with only the links that are its own."""
    page, capture = passage.page, passage.page.capture
    if passage.is_whole:
        return page
    body = page.text[passage.start : passage.end].rstrip("\n")
    links = {
        url: words for url, words in capture.links.items() if 0 < body.count(words) == page.text.count(words)
    }
    changes = {"heading": passage.heading, "title": "", "body": body, "images": [], "links": links}
    return PageText(capture.model_copy(update=changes), page.context)


def _quoted(page: PageText, match: re.Match[str] | None, group: int = 0) -> Stated | None:
    words = page.text[match.start(group) : match.end(group)] if match else ""
    return Stated(words, words) if words else None


def _image(page: PageText, event: Thing) -> Stated | None:
    if declared := addresses(page, event.get("image")):
        return stated(declared[0])
    return Stated(page.capture.images[0], page.capture.images[0]) if page.capture.images else None


def _category(page: PageText, event: Thing, title: str, description: Stated | None) -> Stated | None:
    """Return the event's category.

    Look at the schema.org type, the title, a label, the tags beside the heading, then the first words.
    """
    categories = page.context.settings.get("categories") or built_in()
    if marked := announced(categories, types_of(event)):
        return stated(marked.value, marked.quote)
    row = page.heading_row
    labelled = (page.text[match.start(1) : match.end(1)] for match in GENRE.finditer(page.folded))
    nearby = page.lines[max(row - 2, 0) : row + 7]
    tags = (line for line in nearby if len(line) < 30 and line not in page.capture.places)
    opening = description.value[:OPENING] if description and description.source == "text" else ""
    texts = (title, *labelled, *tags, opening)
    # "Théâtre des Halles" and "salle de concert" are places, and say nothing of what is on.
    return announced(categories, (IN_A_NAME.sub("|", text) for text in texts))
