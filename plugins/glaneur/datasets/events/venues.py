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
from glaneur.extract.ranking import nearness, total
from glaneur.extract.vocabulary import any_word, words

ROWS_SEARCHED = 60
LONGEST_BOX = 130
RULED_OUT = -9.0
BREAK = re.compile(r"\s[-–—|•·/>@]\s|, | ?[():]| \d{5}\b| ?[\u2300-\u27bf\U0001f300-\U0001faff]\ufe0f? ?|\n")
CAPITALISED = re.compile(rf"(?:[ld]['’])?[{CAPITAL}][\w'’-]*")
COMMEMORATES = re.compile(rf"^{any_word('place.kinds')} (?:du \d\d?(?:er)?[ -][a-z]+$|.*\b1[789]\d\d$)")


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


def is_a_name(page: PageText, name: str, is_vouched_for: bool = False) -> bool:
    """Check that words can be a venue: no sentence, street, town, date or label.

    One that a capable model vouches for may be a phrase.
    """
    folded = fold(name)
    plain = [
        word for word in name.split() if word.islower() and not pattern("place.particles").fullmatch(word)
    ]
    is_a_town = any(town.population > 20_000 for town in towns_named(name, page.language))
    # A hall may be named after a day in history.
    is_a_day = page.dates_in(name) and not COMMEMORATES.search(folded)
    return bool(
        re.search(r"[^\W\d]{2}|[A-Z]\d", name)
        and len(name.split()) <= 12
        and (len(plain) < 3 + 2 * (is_vouched_for and name[0].islower()) or names_a_kind(name))
        and not re.search(r"[?€$]|\w@\w|\d ?[:h]\d|\d ?(?:h|[ap]m|uhr)\b|https?\b|www\.|^\d{5}", folded)
        and (is_vouched_for or "!" not in name)
        and not pattern("place.labels", "place.no_names", "place.others").fullmatch(folded)
        and not (is_street(name) or is_a_town or is_a_day)
    )


def score(passage: Passage, start: int, end: int, date_row: int) -> float:
    page, name = passage.page, passage.page.text[start:end]
    if not is_a_name(page, name):
        return RULED_OUT
    row, before = page.row(start), page.before(start, 40)
    line, opens = page.lines[row], start == page.offset(row)
    lead = None if opens else leading("place.leads").search(before[-12:])
    opening = page.before(start - len(lead[0]), 40) if lead else before
    is_labelled = label("place.labels").search(opening) or opening.rstrip("\ufe0f \n").endswith("📍")
    is_a_box = len(line) < LONGEST_BOX and not line.endswith((".", "!", ":"))
    runs_on = (not opens and re.search(r"\w ?$", opening)) or re.match(r" ?[\w:]", page.after(end, 2))
    is_apart, has_kind = is_a_box and not runs_on, names_a_kind(name)
    # "Théâtre" alone is the kind of event, where "Médiathèque" is the place.
    is_one_word = " " not in name and not pattern("place.rooms").match(fold(name))
    address_at, before_town = _what_follows(page, end)
    signs = total(
        (3.5, is_labelled),
        (2.2, any(one.startswith(name) for one in page.capture.places)),
        (1.4, address_at is not None or before_town),
        (0.8, address_at is not None and address_at < 5),
        (1.6, has_kind and (lead or not is_one_word)),
        (1.2, has_kind and pattern("place.practical").search(page.folded, page.offset(row - 3), start)),
        (0.8, lead),
        (0.4, is_apart),
        # A last line with an address is the site's signature, unless it follows the date closely.
        (-1.5, opens and address_at is not None and date_row + 1 < row == len(page.lines) - 1),
        (-1.5, name.islower() and (is_one_word or not has_kind)),
        (-1.5, len(name.split()) > 6 or pattern("kind.occasions").match(fold(name))),
        (-1.5, not (is_apart or lead or is_labelled) and len(line) > 40 and row != date_row),
        (-1.5 if has_kind else -3.0, not is_labelled and is_someone_elses(page, row)),
        (-3.0, any(town.population > 3000 for town in towns_named(name, page.language))),
        (-4.0, squeeze(name) == squeeze(passage.heading)),
        (-1.0, row == passage.heading_row and not lead),
    )
    return -2.4 + signs + 1.2 * nearness(row - date_row - 0.4) + 0.02 * min(len(name.split()), 5)


def _what_follows(page: PageText, end: int) -> tuple[int | None, bool]:
    """Return how far after a name an address begins, if one does, and whether a town comes next."""
    lines = page.text[end : end + 160].split("\n")
    following = "\n".join(lines[: 2 if lines[0].strip() else 3])
    offsets = [following.find(one.quote) for one in find_address(following).values()]
    towns = find_towns(following[:60], page.language)[:1]
    is_next = any(len(following[: one.start].strip(" ,-–—(|·•\n")) < 3 and not one.common for one in towns)
    return min(offsets, default=0 if BARE_STREET.search(following) else None), is_next


def is_someone_elses(page: PageText, row: int) -> bool:
    """Return whether a line comes under a word such as "organiser", with no date or place in between."""
    for above in range(row, max(row - 4, -1), -1):
        start, end = page.offset(above), page.offset(above + 1)
        if pattern("place.others").search(page.folded[start : min(start + 40, end)]):
            return True
        if between(page.dates, start, end) or pattern("place.labels").match(page.folded, start):
            break
    return False
