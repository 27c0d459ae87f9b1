"""Proposes the names that may be an event's town, and scores them."""

import math
import re
from collections.abc import Iterator

from glaneur.capture.words import fold
from glaneur.datasets.events.addresses import TOWN, find_address
from glaneur.datasets.events.context_words import label, leading, pattern
from glaneur.datasets.events.gazetteer import find_towns, towns_named
from glaneur.datasets.events.venues import ROWS_SEARCHED, RULED_OUT, is_someone_elses, names_a_kind
from glaneur.extract.page_text import PageText
from glaneur.extract.passage import Passage
from glaneur.extract.ranking import nearness, total

SET_APART = re.compile(r"(?:[,(@]|\s[-–—|•·/]) ?$")
ENDS_A_PHRASE = re.compile(r"$|[,.!)]| [-–|•·/(!\da-z]")


def proposed(passage: Passage, date_row: int) -> Iterator[tuple[int, int]]:
    """Yield each town that the gazetteer knows, and each name that stands where a town would."""
    page = passage.page
    for row in sorted(passage.rows, key=lambda row: abs(row - date_row))[:ROWS_SEARCHED]:
        line, offset = page.lines[row][:1000], page.offset(row)
        yield from ((offset + one.start, offset + one.end) for one in find_towns(line, page.language))
        if town := find_address(line).get("city"):
            start = offset + line.find(town.quote) + town.quote.rfind(town.value)
            yield start, start + len(town.value)
        for name in re.finditer(TOWN, line[:80]):
            if label("place.town_labels").search(page.before(offset + name.start())):
                yield offset + name.start(), offset + name.end()


def name_in(page: PageText, quote: str) -> str | None:
    """Return the town in "75011 Paris" or "à Vouvray (37)". A name is not refused for being unknown."""
    known = find_towns(quote, page.language)
    if town := find_address(quote).get("city"):
        return str(town.value)
    if known and not any(map(str.isupper, quote[: known[0].start])):
        # In "Grand Lyon" the larger town is meant, and in "Vouvray (Tours)" the first.
        touching = (one for one in known[:2] if one.start <= known[0].end + 1)
        meant = max(touching, key=lambda one: one.towns[0].population) if known[0].common else known[0]
        return quote[meant.start : meant.end]
    if known and known[-1].end == len(quote) and names_a_kind(quote[: known[-1].start]):
        return quote[known[-1].start :]
    name = re.split(r",| [-–(/]| \d", quote)[0].strip()
    is_short = re.fullmatch(r"[^\W\d][^\d\n:!?@]{1,45}", name) and len(name.split()) <= 5
    is_a_name = is_short and (
        (name[0].isupper() and not (name.isupper() and len(name) < 4)) or towns_named(name, page.language)
    )
    is_other = (names_a_kind(name) and " " in name) or pattern("place.no_names", "address.no_town").match(
        fold(name)
    )
    return name if is_a_name and not is_other else None


def score(passage: Passage, start: int, end: int, date_row: int, venue: tuple[int, int] | None) -> float:
    """Score a mention. `venue` is where the chosen venue stands in the page."""
    page, name = passage.page, passage.page.text[start:end]
    row, before = page.row(start), page.before(start, 30)
    if page.dates_in(page.text[max(start - 4, 0) : end + 5]) and len(name) < 6:
        return RULED_OUT
    if venue and venue[0] <= start and end == venue[1] and start - venue[0] < 4:
        return RULED_OUT
    known = next(iter(find_towns(page.text[max(start - 3, 0) : end], page.language)[-1:]), None)
    people = (
        max((one.population for one in known.towns if page.language in one.languages), default=0)
        if known
        else 0
    )
    address = find_address(
        page.text[max(page.offset(row - 1), start - 80) : min(page.offset(row + 1), end + 30)]
    )
    in_address = "city" in address and address["city"].value == name
    opens, closes = start == page.offset(row), ENDS_A_PHRASE.match(page.after(end, 3))
    is_led = not opens and (SET_APART.search(before) or leading("place.before_town").search(before[-5:]))
    is_apart = opens and re.match(r"$|,| [-–|(]", page.after(end, 3))
    in_venue = venue is not None and venue[0] < start < venue[1]
    by_venue = venue is not None and -1 <= row - page.row(venue[0]) <= 4 and abs(start - venue[1]) < 130
    # A hall is named after its town, and a park or a castle after anything.
    is_of = leading("place.particles").search(before[-5:]) and (
        people > 10_000 or pattern("place.municipal").search(before)
    )
    is_a_saint = fold(name).startswith("saint")
    signs = total(
        (4.0, label("place.town_labels").search(before)),
        (2.8, in_address),
        (2.5, leading("place.of_a_town").search(before)),
        (1.9, in_venue and (is_of or (people > 50_000 and not is_a_saint))),
        (1.8, by_venue and (in_address or is_apart or is_led)),
        (1.3 if is_apart else 1.0, is_apart or (is_led and closes)),
        (0.6, known),
        (-1.5, known and known.common and not in_address),
        (-1.5, not closes or not (in_address or is_apart or is_led or in_venue)),
        (-1.5, in_venue and not is_of and is_a_saint),
        (-3.0, not by_venue and is_someone_elses(page, row)),
        (-4.0, not in_address and leading("address.roads", "place.not_there").search(before)),
    )
    near = max(nearness(row - date_row), nearness(2 * (row - passage.heading_row)))
    return -2.1 + signs + near + 0.4 * math.log10(max(people, 1000) / 1000)
