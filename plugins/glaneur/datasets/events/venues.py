"""Proposes the names that may be an event's venue, and scores them."""

import re
from collections.abc import Iterator
from functools import cache

from glaneur.capture.words import fold, squeeze
from glaneur.datasets.events.addresses import BARE_STREET, CAPITAL, STREET, find_address, is_street
from glaneur.datasets.events.context_words import label, leading, pattern
from glaneur.datasets.events.gazetteer import find_towns, towns_named
from glaneur.extract.lines import between
from glaneur.extract.page_text import PageText
from glaneur.extract.passage import Passage
from glaneur.extract.ranking import nearness
from glaneur.extract.vocabulary import any_word, words

ROWS_SEARCHED = 60
LONGEST_BOX = 130
RULED_OUT = -9.0
BREAK = re.compile(r"\s[-–—|•·/>@]\s|, | ?[():]| \d{5}\b| ?[\u2300-\u27bf\U0001f300-\U0001faff]\ufe0f? ?|\n")
CAPITALISED = re.compile(rf"(?:[ld]['’])?[{CAPITAL}][\w'’-]*")


@cache
def _kind() -> re.Pattern[str]:
    return re.compile(rf"{any_word('place.kinds')}|\w(?:{'|'.join(words('place.kind_endings'))})\b")


def names_a_kind(name: str) -> bool:
    return bool(_kind().search(fold(name)))


def name_in(text: str, language: str) -> str:
    """Return the name in "à la Salle Ravel, 3 rue Haute" or "Le Silo à Angers"."""
    name = next(filter(str.strip, BREAK.split(text)), "").strip(" .;!")
    if (lead := pattern("place.leads").match(fold(name))) and name[lead.end() :].strip():
        name = name[lead.end() :].lstrip() if name[0].islower() or " " in name[lead.end() + 1 :] else name
    street = STREET.search(fold(name)) or BARE_STREET.search(name)
    name = name[: street.start()] if street and street.start() else name
    for town in find_towns(name, language)[-1:]:
        lead = leading("place.before_town").search(fold(name[: town.start]))
        name = name[: lead.start()] if lead and lead.start() and town.end == len(name) else name
    return name.strip(" ,-–")


def proposed(passage: Passage, date_row: int) -> Iterator[tuple[int, int]]:
    """Yield each piece of the short lines near the date, and each name in the prose."""
    page = passage.page
    for row in sorted(passage.rows, key=lambda row: abs(row - date_row))[:ROWS_SEARCHED]:
        line, offset = page.lines[row][:1000], page.offset(row)
        pieces = BREAK.split(line) if len(line) < LONGEST_BOX else []
        openings = (*_kind().finditer(fold(line)), *pattern("place.leads").finditer(fold(line)))
        pieces += [_name_at(line, one.start() if one.re is _kind() else one.end()) for one in openings]
        for name in dict.fromkeys(name_in(piece, page.language) for piece in pieces):
            if name and (at := line.find(name)) >= 0:
                yield offset + at, offset + at + len(name)


def _name_at(line: str, start: int) -> str:
    """Return the run of words from `start` that are capitalised, name a kind of place, or link such."""
    start += line[start : start + 1] == " "
    end = position = start
    if line[max(start - 1, 0) : start].isalpha():
        return ""
    for index, word in enumerate(line[start:].split(" ")[:9]):
        bare = word.rstrip(".,;:!?)")
        if (
            CAPITALISED.fullmatch(bare)
            or _kind().fullmatch(fold(bare))
            or pattern("place.sorts").fullmatch(fold(bare))
        ):
            end = position + len(bare)
        elif end == start or not (
            pattern("place.particles").fullmatch(fold(bare)) or (index == 1 and len(bare) > 6)
        ):
            break
        if bare != word:
            break
        position += len(word) + 1
    return line[start:end]


def is_a_name(page: PageText, name: str) -> bool:
    """Check that words can be a venue: no sentence, street, town, date or label."""
    folded = fold(name)
    plain = [
        word for word in name.split() if word.islower() and not pattern("place.particles").fullmatch(word)
    ]
    is_a_town = any(town.population > 20_000 for town in towns_named(name, page.language))
    return bool(
        re.search(r"[^\W\d]{2}|[A-Z]\d", name)
        and len(name.split()) <= 12
        and (len(plain) < 3 or names_a_kind(name))
        and not re.search(r"[?!€$]|\w@\w|\d ?[:h]\d|\d ?(?:h|[ap]m|uhr)\b|https?\b|www\.|^\d{5}", folded)
        and not pattern("place.labels", "place.no_names", "place.others").fullmatch(folded)
        and not (is_street(name) or is_a_town or page.dates_in(name))
    )


def score(passage: Passage, start: int, end: int, date_row: int) -> float:
    page, name = passage.page, passage.page.text[start:end]
    if not is_a_name(page, name):
        return RULED_OUT
    row, before, after = page.row(start), page.before(start, 40), page.after(end, 80)
    lead = leading("place.leads").search(before[-12:]) if start > page.offset(row) else None
    opening = page.before(start - len(lead[0]), 40) if lead else before
    is_labelled = label("place.labels").search(opening) or opening.rstrip("\ufe0f \n").endswith("📍")
    is_apart = (start == page.offset(row) or not re.search(r"\w ?$", opening)) and not re.match(
        r" ?[\w:]", after
    )
    is_apart = (
        is_apart and len(page.lines[row]) < LONGEST_BOX and not page.lines[row].endswith((".", "!", ":"))
    )
    has_kind, is_one_word = names_a_kind(name), " " not in name
    following = "\n".join(page.text[end : end + 160].split("\n")[: 2 if after.strip() else 3])
    address = find_address(following) or BARE_STREET.search(following)
    address_at = (
        min((following.find(one.quote) for one in address.values()), default=0)
        if isinstance(address, dict)
        else 0
    )
    towns = find_towns(following[:60], page.language)[:1]
    before_town = any(
        len(following[: one.start].strip(" ,-–—(|·•\n")) < 3 and not one.common for one in towns
    )
    return (
        -2.4
        + 3.5 * bool(is_labelled)
        + 2.2 * any(one.startswith(name) for one in page.capture.places)
        + (2.2 if address and address_at < 5 else 1.4 if address or before_town else 0)
        + 1.6 * (has_kind and not (is_one_word and not lead and not pattern("place.rooms").match(fold(name))))
        + 0.8 * bool(lead)
        + 1.2
        * (has_kind and bool(pattern("place.practical").search(page.folded, page.offset(row - 3), start)))
        # A last line with an address is the site's signature, unless it follows the date closely.
        - 1.5
        * (row == len(page.lines) - 1 and bool(address) and row - date_row > 1 and start == page.offset(row))
        + 0.4 * is_apart
        + 1.2 * nearness(row - date_row - 0.4)
        + 0.02 * min(len(name.split()), 5)
        - 1.5
        * (
            name.islower()
            and (not has_kind or (is_one_word and not pattern("place.rooms").match(fold(name))))
        )
        - 1.5 * (len(name.split()) > 6 or bool(pattern("kind.occasions").match(fold(name))))
        - 1.5
        * (not is_apart and not lead and not is_labelled and len(page.lines[row]) > 40 and row != date_row)
        - (1.5 if has_kind else 3.0) * (is_someone_elses(page, row) and not is_labelled)
        - 3.0 * any(town.population > 3000 for town in towns_named(name, page.language))
        - 4.0 * (squeeze(name) == squeeze(passage.heading))
        - 1.0 * (row == passage.heading_row and not lead)
    )


def is_someone_elses(page: PageText, row: int) -> bool:
    """Return whether a line comes under a word such as "organiser", with no date or place in between."""
    for above in range(row, max(row - 4, -1), -1):
        start, end = page.offset(above), page.offset(above + 1)
        if pattern("place.others").search(page.folded[start : min(start + 40, end)]):
            return True
        if between(page.dates, start, end) or pattern("place.labels").match(page.folded, start):
            break
    return False
