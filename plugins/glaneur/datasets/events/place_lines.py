"""Classifies a line of a page as a place's label, name or address, or as someone else's address."""

import re

from glaneur.capture.words import fold
from glaneur.datasets.events import towns
from glaneur.datasets.events.addresses import CAPITAL, STREET, find_address
from glaneur.datasets.events.place_names import name_in
from glaneur.extract.page_text import PageText, between

LABEL = re.compile(
    r"^\W{0,3}(?:(?P<name>lieu(?: de rendez-vous| de rdv| de depart| de l'evenement|x|\(x\))?|"
    r"localisation|hors les murs|ou|salle|location|venue|where|place|"
    r"ort|wo|veranstaltungsort|spielort|spielstatte)|adresse|address)(?: ?[:?]+\s|\n)(?=.)"
    r"|📍 ?(?!lieu|location|adresse)(?=\w)",
    re.M,
)
SOMEONE_ELSE = re.compile(
    r"organi[sz]|veranstalter|[ck]onta[ck]t(?!@)|presented|hosted|billetterie|renseignement"
)
NOT_A_NAME = re.compile(
    r"\d ?(?:h|[ap]m|uhr)\b|:|\b(?:maps?|plan|carte|directions|itineraire|anfahrt|acces|details|infos?|"
    r"informations?)\b"
)


def is_an_address(page: PageText, line: str) -> bool:
    return bool(find_address(line) or (re.match(r"\d+,? [^\W\d]", line) and towns.closing(page, line)))


def is_someone_elses(page: PageText, row: int) -> bool:
    """Say whether a line comes under a word such as "organiser", with no date in between."""
    for above in range(row, max(row - 4, -1), -1):
        if SOMEONE_ELSE.search(fold(page.lines[above][:40])):
            return True
        if between(page.dates, page.offset(above), page.offset(above + 1)):
            break
    return False


def is_label(words: str) -> bool:
    return bool(LABEL.match(f"{fold(words)}\n."))


def standing_name(page: PageText, row: int) -> str | None:
    """Return the name that stands on a line of its own, as opposed to a sentence."""
    line = page.lines[row] if 0 <= row < len(page.lines) and row != page.heading_row else ""
    name = (
        name_in(line)
        if len(line) < 120 and not re.search(r":$|\.$(?<! [A-Z][a-z]\.)(?<! [A-Z][a-z]{2}\.)", line)
        else None
    )
    return name if name and may_name_a_place(page, name) else None


def may_name_a_place(page: PageText, name: str) -> bool:
    capitalised = re.match(rf"(?:l[ea]s? |l['’]|the )?[{CAPITAL}]", name)
    other = is_label(name) or STREET.match(fold(name)) or NOT_A_NAME.search(fold(name))
    return bool(capitalised and not other and not page.dates_in(name) and name != page.capture.heading)
