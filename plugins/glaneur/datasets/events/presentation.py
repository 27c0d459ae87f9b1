"""How a page presents its event: title, description, picture, audience and booking."""

import re

from glaneur.capture.structured import types_of
from glaneur.capture.words import fold, squeeze
from glaneur.datasets.events.categories import announced, built_in
from glaneur.datasets.events.schema_org import Thing, addresses, stated, text_of
from glaneur.extract.page import Page
from glaneur.extract.quotes import Stated
from glaneur.extract.times import find_times

PARAGRAPH = 80
OPENING = 200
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
BOOKING = re.compile(r"\b(?:reserv|billet|tickets?\b|book\b|booking|inscri|register|rsvp|anmeld|karten\b)")
CONTACT = re.compile(
    r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|(?:\+\d\d ?|\b0)\d(?:[ .]?\d\d){4}\b|"
    r"\(?\b\d{3}\)?[ ./-]\d{3}[ .-]\d{4}\b"
)
CREDIT = re.compile(
    r"^(?:©|(?:credits? )?(?:photos?|foto|visuel|image)(?: credit)? ?(?::|©|by\b)) ?(?!\d| ?\d)(.{3,60})$",
    re.M,
)


def title(page: Page, event: Thing) -> Stated | None:
    name, heading = text_of(event.get("name")), page.capture.heading
    if name and without_schedule(page, name) == name and squeeze(name) in squeeze(heading):
        return stated(name)
    # Under a heading that is only a date, the name comes next.
    below = page.lines[page.heading_row + 1 : page.heading_row + 5]
    for line in (heading, *(line for line in below if line not in page.capture.places)):
        if len(line) < 250 and (words := without_schedule(page, line)):
            return Stated(words, words)
    return stated(name) if name else None


def without_schedule(page: Page, line: str) -> str:
    """Drop the date and time that open or close a heading."""
    spans = sorted((one.start, one.end) for found in (page.dates_in(line), find_times(line)) for one in found)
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


def details(page: Page, event: Thing) -> dict[str, Stated]:
    description = _description(page, event)
    found = {
        "description": description,
        "image": _image(page, event),
        "category": _category(page, event, description),
        "audience": _quoted(page, AUDIENCE.search(page.folded)),
        "image_credit": _quoted(page, CREDIT.search(page.folded), 1),
        "booking_url": _booking_url(page, event),
        "booking_contact": _booking_contact(page),
    }
    return {name: one for name, one in found.items() if one}


def _quoted(page: Page, match: re.Match[str] | None, group: int = 0) -> Stated | None:
    words = page.text[match.start(group) : match.end(group)] if match else ""
    return Stated(words, words) if words else None


def _description(page: Page, event: Thing) -> Stated | None:
    """Return the first run of paragraphs under the heading, whole."""
    stamped = {page.row(one.start) for one in page.dates if page.is_stamp(one)}
    prose = [
        row
        for row in range(page.heading_row + 1, len(page.lines))
        if row not in stamped and _is_prose(page.lines[row])
    ]
    rows = [row for row in prose if len(page.lines[row]) >= PARAGRAPH] or prose
    run = rows[:1]
    for row in rows[1:]:
        if row - run[-1] > 3:
            break
        run.append(row)
    text, summary = (
        "\n".join(page.lines[run[0] : run[-1] + 1]) if run else "",
        text_of(event.get("description")),
    )
    if len(summary) > len(text) and squeeze(summary) != squeeze(text_of(event.get("name"))):
        return stated(summary, summary[:PARAGRAPH])
    return Stated(text, text[:PARAGRAPH]) if text else None


def _is_prose(line: str) -> bool:
    ends_a_sentence = re.search(r"[^\W\d]{3} ?[.!?…](?: |$)", line)
    return len(line) > 30 and bool(ends_a_sentence) and sum(map(str.isdigit, line)) < len(line) / 10


def _image(page: Page, event: Thing) -> Stated | None:
    if declared := addresses(page, event.get("image")):
        return stated(declared[0])
    return Stated(page.capture.images[0], page.capture.images[0]) if page.capture.images else None


def _category(page: Page, event: Thing, description: Stated | None) -> Stated | None:
    """Look at the schema.org type, the title, a label, the tags beside the heading, then the first words."""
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


def _booking_url(page: Page, event: Thing) -> Stated | None:
    offered = [url for url in addresses(page, event.get("offers")) if url != page.capture.url]
    if offered:
        return stated(offered[0])
    for url, words in page.capture.links.items():
        if len(words) < 40 and BOOKING.search(fold(words)) and url.partition("#")[0] != page.capture.url:
            return Stated(url, words)
    return None


def _booking_contact(page: Page) -> Stated | None:
    for match in BOOKING.finditer(page.folded):
        contact = CONTACT.search(page.text, match.end(), match.end() + 200)
        if contact and contact.start() < match.end() + 80:
            return Stated(contact[0], contact[0])
    return None
