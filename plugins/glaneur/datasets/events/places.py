"""Finds where the event is, by labels, addresses, and the words that name a kind of place."""

import re
from collections.abc import Iterator
from itertools import chain

from glaneur.capture.words import fold
from glaneur.datasets.events import towns
from glaneur.datasets.events.addresses import BARE_STREET, IN_DEPARTMENT, STREET, find_address
from glaneur.datasets.events.place_lines import (
    LABEL,
    is_an_address,
    is_label,
    is_someone_elses,
    may_name_a_place,
    standing_name,
)
from glaneur.datasets.events.place_names import (
    AT_TOWN,
    COMMON_PLACE,
    IN_PASSING,
    IN_TOWN,
    KIND,
    LISTED,
    LOCATIVE,
    MUNICIPAL,
    OUTDOORS,
    TOWN_LABEL,
    name_in,
)
from glaneur.extract.page_text import PageText
from glaneur.extract.quotes import Stated

Place = dict[str, Stated]

MOVED = re.compile(r"\b(?:verlegt|relocated|moved to|deplacee?|changement de (?:lieu|salle))\b")
OFFICE = re.compile(r"mairie|hotel de ville|office de tourisme|club")
NOT_ONE_PLACE = re.compile(
    r"festival(?!s)|agenda|ticket|events?\b|touris|\bville d|mairie|commune d|city of|association|compagnie|"
    r"federation|orchestre|comite|\bamis d|(?:rando|tennis|ball|judo|velo|cyclo|photo|lions|rotary).club"
)
# Alone on a line these name the place, where "Théâtre" or "Cinéma" would name the kind of event.
ROOMS = frozenset(("auditorium", "mediatheque", "bibliotheque", "gymnase", "amphitheatre", "foyer"))
LINES_AROUND = 6
ROWS_SEARCHED = 80


def from_text(page: PageText, date_row: int) -> tuple[Place, bool]:
    """Return the place that the main content names, and whether a label vouches for it."""
    rows = sorted(range(len(page.lines)), key=lambda row: abs(row - date_row - 0.4))[:ROWS_SEARCHED]
    labelled = list(_labelled(page))
    for place in labelled:
        name = fold(place["venue"].value)
        if not STREET.match(name) and (len(place) > 1 or KIND.search(name)):
            return _labelled_town(page) | place, True
    # A bare street names the place only where the site is not a venue with a name of its own.
    labelled = [
        place for place in labelled if not (is_a_venue(page) and STREET.match(fold(place["venue"].value)))
    ]
    guesses = (_above_addresses(page, rows), labelled, _marked_up(page), _near_the_date(page, rows))
    weaker = (_in_prose, _before_a_town, _in_the_open, _of_the_contact)
    place = next(chain(*guesses, *(guess(page, rows) for guess in weaker)), {})
    return (place if "city" in place else _town(page, rows[: 2 * LINES_AROUND]) | place), False


def is_a_venue(page: PageText) -> bool:
    """Say whether the site is that of one place."""
    name = fold(page.capture.site_name)
    return bool(page.context.declared.get("venue") or (KIND.search(name) and not NOT_ONE_PLACE.search(name)))


def moved(page: PageText) -> Place:
    for row, line in enumerate(page.lines[: page.heading_row + LINES_AROUND]):
        if MOVED.search(fold(line)):
            for match in LOCATIVE.finditer(line):
                return around(page, match["name"], row)
    return {}


def around(page: PageText, venue: str, row: int | None = None) -> Place:
    """Return a venue with the address or town that the page gives right after its name."""
    place = {"venue": Stated(venue, venue)}
    offset = page.offset(row or 0)
    for _ in range(LINES_AROUND):
        if (offset := page.text.find(venue, offset)) < 0:
            break
        following = "\n".join(page.text[offset : offset + 200].split("\n")[:4])
        offset += len(venue)
        town = IN_TOWN.match(page.text, offset)
        if town and _is_a_town(page, town) and not page.dates_in(page.text[offset : town.end() + 5]):
            place.setdefault("city", Stated(town["city"] or town["listed"], venue + town[0]))
        address = find_address(following)
        place = place | address if "postcode" not in place else place
    if municipal := MUNICIPAL.search(venue):
        place.setdefault("city", Stated(municipal["city"], venue))
    return place


def _is_a_town(page: PageText, match: re.Match[str]) -> bool:
    """Return whether the matched words are a town.

    After a dash or a comma, several words are more often a room or an artist than a town.
    """
    listed = match["listed"] or ""
    if " " in listed and not re.match(r"(?:l[ea]s?|sainte?|st)\b|.* (?:sur|en|sous|les?) ", fold(listed)):
        return bool(towns.introduced(page, listed))
    return not KIND.search(fold(match[0]))


def _labelled(page: PageText) -> Iterator[Place]:
    for label in sorted(LABEL.finditer(page.folded), key=lambda label: not label["name"]):
        row = page.row(label.end())
        name = name_in(page.text[label.end() : page.offset(row + 1) - 1])
        if name and not is_label(name) and not page.dates_in(name):
            yield around(page, name, row)


def _above_addresses(page: PageText, rows: list[int]) -> Iterator[Place]:
    for row in rows:
        line = page.lines[row]
        if len(line) < 120 and not is_someone_elses(page, row) and is_an_address(page, line):
            opens = re.match(r"\d", line) or STREET.match(fold(line)) or BARE_STREET.match(line)
            opens = opens or IN_DEPARTMENT.match(line)
            above = row - 1 if opens else row
            # A square with no name above it is itself the place.
            under_a_name = above > 0 and BARE_STREET.match(page.lines[above])
            for at in (above - 1, above) if under_a_name else (above, row):
                if name := standing_name(page, at):
                    yield around(page, name, at)


def _marked_up(page: PageText) -> Iterator[Place]:
    for words in page.capture.places:
        name = name_in(words)
        if name and name in page.text and may_name_a_place(page, name):
            yield around(page, name)


def _near_the_date(page: PageText, rows: list[int]) -> Iterator[Place]:
    for row in rows[: 2 * LINES_AROUND]:
        name = standing_name(page, row)
        if name and KIND.search(fold(name)) and len(name.split()) > 1 and not is_someone_elses(page, row):
            within = LOCATIVE.search(name) if not KIND.search(fold(" ".join(name.split()[:2]))) else None
            yield around(page, name[within.start("name") :] if within else name, row)
    for row in rows[:3]:
        for match in LISTED.finditer(page.lines[row][:300]):
            yield around(page, match["name"], row)


def _in_prose(page: PageText, rows: list[int]) -> Iterator[Place]:
    # On a venue's own site, a place named in passing is from an artist's past, or a tour.
    for row in [*rows[:1], page.heading_row] if is_a_venue(page) else rows:
        line = page.lines[row][:1000]
        for match in LOCATIVE.finditer(line):
            named = KIND.search(fold(match["name"])) and len(match["name"].split()) > 1
            bare = row in rows[:3] and match["lead"].lower() in ("au", "at the", "im")
            named = named or (row in rows[:3] and _ends_in_a_town(page, match["name"]))
            if named or (bare and not page.dates_in(f"{match['name']} 1")):
                yield around(page, match["name"], row)
        for match in COMMON_PLACE.finditer(line):
            yield around(page, match["name"], row)


def _before_a_town(page: PageText, rows: list[int]) -> Iterator[Place]:
    """Yield the names that come before a town, beside the date, as in "Le Quai, Angers"."""
    for row in rows[:5]:
        line = page.lines[row]
        for start, town in towns.named_in(page, line if len(line) < 120 and row != page.heading_row else ""):
            if town.value == line and row not in rows[:1] and (name := standing_name(page, row - 1)):
                yield around(page, name, row - 1) | {"city": town}
            named = re.search(r"(?:^|[•|·@] | [-–] )([^•|·@,\d]+?)(?:, | [-–] | \()$", line[:start])
            if named and (name := name_in(named[1])) and may_name_a_place(page, name):
                yield around(page, name, row) | {"city": town}
            following = re.fullmatch(r"(?:, | [-–|] )(.+)", line[len(town.value) :]) if start == 0 else None
            if following and (name := name_in(following[1])) and KIND.match(fold(name)):
                yield around(page, name, row) | {"city": town}
        if fold(line) in ROOMS:
            yield around(page, line, row)
    for row in [] if is_a_venue(page) else rows[:1]:
        for match in IN_PASSING.finditer(page.lines[row][:400]):
            yield around(page, match["name"], row)


def _in_the_open(page: PageText, rows: list[int]) -> Iterator[Place]:
    for row in [] if is_a_venue(page) else rows[:5]:
        name = standing_name(page, row)
        if name and OUTDOORS.match(fold(name)) and not is_someone_elses(page, row):
            yield around(page, name, row)


def _of_the_contact(page: PageText, rows: list[int]) -> Iterator[Place]:
    """Yield a contact that is named like a place, since a tourist office gives the venue as the contact."""
    for row in rows:
        name = standing_name(page, row + 1) if fold(page.lines[row]) == "contact" else None
        if name and KIND.search(fold(name)) and not OFFICE.search(fold(name)):
            yield around(page, name, row)


def _ends_in_a_town(page: PageText, name: str) -> bool:
    return bool(towns.in_name(page, name)) and not any(at == 0 for at, _ in towns.named_in(page, name))


def _labelled_town(page: PageText) -> Place:
    labelled = TOWN_LABEL.search(page.text)
    return {"city": Stated(labelled["city"], labelled[0])} if labelled else {}


def _town(page: PageText, rows: list[int]) -> Place:
    """Return the address given near the date, or the town in the heading or on the date's line."""
    if labelled := _labelled_town(page):
        return labelled
    for row in rows:
        if not is_someone_elses(page, row) and "city" in (address := find_address(page.lines[row][:400])):
            return address
    for row in (page.heading_row, *rows[:1]):
        for town in AT_TOWN.finditer(page.lines[row][:300]):
            if not KIND.search(fold(town[0])):
                return {"city": Stated(town["city"], town[0])}
    return {}
