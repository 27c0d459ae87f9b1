"""Where the event is, by labels, addresses, and the words that name a kind of place."""

import re
from collections.abc import Iterator

from glaneur.capture.heading import SEPARATOR
from glaneur.capture.words import fold, squeeze
from glaneur.datasets.events.addresses import CAPITAL, STREET, TOWN, find_address
from glaneur.extract.page import Page
from glaneur.extract.quotes import Stated

Place = dict[str, Stated]

KINDS = (
    "theatre|theater|salle|musee|museum|mediatheque|bibliotheque|bibliothek|library|eglise|church|cathedrale?|chapelle|chapel|abbaye|"
    "chateau|cinema|kino|opera|auditorium|conservatoire|gymnase|stade|stadium|arena|halle?|palais|palace|centre|center|espace|maison|"
    "mairie|galerie|gallery|jardins?|gardens?|parc|park|cafe|club|studio|zenith|mjc|foyer|librairie|universite|university|"
    "amphitheatre|pavill?i?on|ballroom|lounge|tavern|pub|brewery|hotel|playhouse|institute?|forum|cite|domaine|ferme|bar|ecole|lycee"
)
KIND = re.compile(rf"\b(?:{KINDS})\b|\w(?:halle|haus|theater|saal|kirche|palast|buhne|museum|zentrum|garten|stadion)\b")
LABEL = re.compile(
    r"^(?:(?P<name>lieu(?: de rendez-vous| de l'evenement)?|lieux|ou|location|venue|where|place|ort|wo|veranstaltungsort|spielort|spielstatte|salle)"
    r"|adresse|address)(?: ?[:?]+\s|\n)(?=.)",
    re.M,
)
PARTICLE = r"(?:de la|de l['’]|de|du|des|d['’]|of|for|the|la|le|aux?|der|&)"
NAME = rf"[{CAPITAL}][\w'’-]*(?: (?:{PARTICLE} ?)?[{CAPITAL}][\w'’-]*){{0,5}}"
LOCATIVE = re.compile(
    rf"\b(?P<lead>(?i:au|à la|à l['’]|à|dans l[ea]|at the|at|im|in der|in den|in the)) ?(?<=[ '’])"
    rf"(?P<name>(?:(?i:{KINDS.replace('e', '[eéè]').replace('a', '[aâ]')}) (?:(?:{PARTICLE} ?)?[a-zé]{{4,}} )?(?:{PARTICLE} ?)?)?{NAME})"
)
IN_TOWN = re.compile(rf",? (?:à|in) (?P<city>{TOWN})|(?:, | [-–] | \()(?P<listed>{TOWN})(?=$|[,)\n]| \()")
MOVED = re.compile(r"\b(?:verlegt|relocated|moved to|deplacee?|changement de (?:lieu|salle))\b")
SOMEONE_ELSE = re.compile(r"organi[sz]|veranstalter|contact|kontakt|hosted|presented|billetterie|renseignement")
LINES_AROUND = 6


def from_text(page: Page, date_row: int) -> tuple[Place, bool]:
    """Return the place that the main content names, and whether it says so in so many words."""
    for place in _labelled(page):
        return place, "venue" in place
    return next(_guessed(page, date_row), {}), False


def of_the_site(page: Page) -> Place:
    """Return the site's own place, where the site looks like a venue."""
    name, _, town = page.capture.site_name.partition(", ")
    address = find_address(page.capture.footer)
    ticketed = re.search(r"\b(?:einlass|doors|tickets|billetterie|ouverture des portes)\b", page.folded)
    if not name or not (KIND.search(fold(name)) or (ticketed and not re.search(r"festival|agenda|ticket|event", fold(name)))):
        return {}
    return {"venue": Stated(name, name)} | ({"city": Stated(town, page.capture.site_name)} if town else {}) | address


def moved(page: Page) -> Place:
    for row, line in enumerate(page.lines[: page.heading_row + LINES_AROUND]):
        if MOVED.search(fold(line)):
            for match in LOCATIVE.finditer(line):
                return around(page, match["name"], row)
    return {}


def around(page: Page, venue: str, row: int | None = None) -> Place:
    """Return a venue with the address or town that the page gives right after its name."""
    place = {"venue": Stated(venue, venue)}
    offset = page.offset(row or 0)
    for _ in range(LINES_AROUND):
        if (offset := page.text.find(venue, offset)) < 0:
            break
        following = "\n".join(page.text[offset : offset + 200].split("\n")[:4])
        offset += len(venue)
        town = IN_TOWN.match(page.text, offset)
        if town and not KIND.search(fold(town[0])) and not page.dates_in(page.text[offset : town.end() + 5]):
            place.setdefault("city", Stated(town["city"] or town["listed"], venue + town[0]))
        address = find_address(following)
        place = place | address if "postcode" not in place else place
    site = squeeze(page.capture.site_name.partition(", ")[0])
    at_home = (site and (site in squeeze(venue) or squeeze(venue) in site)) or (
        "address" in place and squeeze(place["address"].value)[:8] in squeeze(page.capture.footer)
    )
    return (find_address(page.capture.footer) if at_home and "city" not in place else {}) | place


def name_in(line: str) -> str | None:
    """Return the name that starts a line such as "Salle Ravel, 3 rue Haute", if it can be a place's."""
    street = STREET.search(fold(line))
    name = SEPARATOR.split(line[: street.start()] if street and street.start() else line)[0]
    name = re.split(r", | \(| \d{5}\b", name)[0].strip(" ,-–:")
    is_name = 2 < len(name) <= 70 and len(name.split()) <= 9 and not re.search(r"[@?!:]\S|[?!€$]|\d[:h]\d|https?\b", name)
    return name if is_name and re.search(r"[^\W\d]{3}", name) else None


def _labelled(page: Page) -> Iterator[Place]:
    for label in sorted(LABEL.finditer(page.folded), key=lambda label: not label["name"]):
        row = page.row(label.end())
        name = name_in(page.text[label.end() : page.offset(row + 1) - 1])
        if name and not LABEL.match(f"{fold(name)}\n.") and not page.dates_in(name):
            yield around(page, name, row)


def _guessed(page: Page, date_row: int) -> Iterator[Place]:
    rows = sorted(range(len(page.lines)), key=lambda row: abs(row - date_row - 0.4))[:80]
    near = rows[: 2 * LINES_AROUND]
    for row in rows:
        line = page.lines[row]
        if len(line) < 120 and (STREET.search(fold(line)) or "postcode" in find_address(line)):
            opens = re.match(r"\d", line) or STREET.match(fold(line))
            if not SOMEONE_ELSE.search(fold(" ".join(page.lines[max(row - 3, 0) : row + 1]))):
                name = _standing_name(page, row - 1) if opens else _standing_name(page, row)
                if name:
                    yield around(page, name, row - 1)
    for row in near:
        if (name := _standing_name(page, row)) and KIND.search(fold(name)) and len(name.split()) > 1:
            yield around(page, name, row)
    for row in rows:
        for match in LOCATIVE.finditer(page.lines[row][:1000]):
            named = KIND.search(fold(match["name"])) and len(match["name"].split()) > 1
            if named or (row in near[:3] and match["lead"].lower() in ("au", "at the", "im") and not page.dates_in(match["name"] + " 1")):
                yield around(page, match["name"], row)
    for row in near:
        if "postcode" in (address := find_address(page.lines[row][:200])):
            yield address


def _standing_name(page: Page, row: int) -> str | None:
    line = page.lines[row] if row >= 0 and row != page.heading_row else ""
    name = name_in(line) if len(line) < 120 and not line.endswith((".", ":")) else None
    if not name or not re.match(rf"(?:l[ea] |the )?[{CAPITAL}]", name) or page.dates_in(name) or re.search(r"\d ?(?:h|[ap]m|uhr)\b|:", fold(name)):
        return None
    return name if squeeze(name) not in squeeze(page.capture.heading) or KIND.search(fold(name)) else None
