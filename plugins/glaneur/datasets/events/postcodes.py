"""Find a postcode and its town, and tell a postcode from another number."""

import re
from collections.abc import Iterator

from glaneur.capture.words import fold
from glaneur.datasets.events.gazetteer import Town, find_towns, towns_anywhere, towns_with_postcode
from glaneur.datasets.events.streets import BARE_STREET, CAPITAL, STREET, accented
from glaneur.extract.quotes import Stated
from glaneur.extract.vocabulary import any_word

WORD = rf"[{CAPITAL}][^\W\d]+(?:[-'’][^\W\d]+)*"
TOWN = (
    rf"(?:Ste?\.? |L['’])?{WORD}(?: (?:{accented(any_word('address.town_particles'))} )?"
    rf"(?!(?i:{accented(any_word('address.after_town'))})(?!-)){WORD}){{0,2}}"
)
NOT_A_TOWN = re.compile(rf"{any_word('address.no_town')}(?!-)|[a-z]{{2}}$")
REACH = 70
"""How far from its postcode a town or a street is looked for, which keeps the work linear."""

POSTCODE = re.compile(
    r"(?<![\w€$#])(?<!\d[.,/])(?:\d\d[ \xa0]?\d{3}|\d{4}|(?P<british>[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}))\b"
)
FIVE_DIGITS = re.compile(r"\d{5}")
DIGITS_ABROAD = dict.fromkeys(("AT", "BE", "CH", "LI", "LU"), 4) | dict.fromkeys(
    ("DE", "ES", "IT", "MC", "MX", "US"), 5
)
OTHER_NUMBER = re.compile(rf"{any_word('address.before_other_numbers')}[ .:]{{0,3}}\Z")
COUNTRY_PREFIX = re.compile(r"\b(?:CH|[ABDFL])-\Z")
BUSINESS_MAIL = re.compile(rf" {any_word('address.business_mail')}")
GAP_AFTER = re.compile(r",?[ \xa0]?\n|,?[ \xa0](?:[-–] )?")
GAP_BEFORE = re.compile(r"(?:,?\s| [-–] )\(?\Z")
NAME = re.compile(TOWN)
LAST_WORD = re.compile(rf"(?<![\w-])(?P<city>{WORD})\Z")
IN_STATE = (
    re.compile(rf"(?:^|(?<=, )|(?<=\. ))(?P<city>{TOWN})(?:,? [A-Z]{{2}}|, (?P<state>{WORD}))\Z", re.M),
    re.compile(rf"(?<![\w-])(?P<city>{WORD}), [A-Z]{{2}}\Z"),
)

Span = tuple[int, int]


def postcode_and_town(text: str) -> dict[str, Stated]:
    """Prefer a postcode that the gazetteer bears out to one that only stands where a postcode would."""
    for towns_beside in (_communes_beside, _towns_in_a_state, _names_beside):
        for number in POSTCODE.finditer(text):
            if OTHER_NUMBER.search(fold(_before(text, number.start())[-15:])):
                continue
            for start, end in towns_beside(text, number):
                quote = text[min(start, number.start()) : max(end, number.end())]
                postcode = number[0] if number["british"] else "".join(number[0].split())
                return {"city": Stated(text[start:end], quote), "postcode": Stated(postcode, quote)}
    return {}


def _communes_beside(text: str, number: re.Match[str]) -> Iterator[Span]:
    """Yield the names of this postcode's communes that follow it, longest first, then those before it."""
    digits = "".join(number[0].split())
    if len(digits) != 5:
        return
    if gap := GAP_AFTER.match(text, number.end()):
        line = text[gap.end() : gap.end() + REACH].partition("\n")[0]
        own = towns_with_postcode(digits)
        for end in reversed([word.end() for word in re.finditer(r"[^\W\d]+(?![\w-])", line)]):
            # A business postcode is in no list, but begins like those of its commune.
            is_business = BUSINESS_MAIL.match(fold(line), end)
            name = line[:end]
            if name[0].isalpha() and not re.search(r"[,(\d]|(?i:cedex)", name):
                towns = towns_anywhere(name) if own or is_business else []
                if any(town in own or (is_business and _is_near(town, digits)) for town in towns):
                    yield gap.end(), gap.end() + end
    before = _before(text, number.start())
    if gap := GAP_BEFORE.search(before):
        offset = number.start() - len(before)
        for mention in find_towns(before[: gap.start()])[-1:]:
            if mention.end == gap.start() and any(digits in town.postcodes for town in mention.towns):
                yield offset + mention.start, offset + mention.end


def _towns_in_a_state(text: str, number: re.Match[str]) -> Iterator[Span]:
    """Yield the town of "Salem, OR 97301" or "Salem, Oregon 97301"."""
    before = _before(text, number.start())
    offset = number.start() - len(before)
    for form in IN_STATE if FIVE_DIGITS.fullmatch(number[0]) else ():
        town = form.search(GAP_BEFORE.sub("", before))
        is_another_form = town and town.groupdict().get("state") and _name_after(text, number)
        if town and may_be_a_town(town["city"]) and not is_another_form:
            yield offset + town.start(), offset + town.end("city")


def _names_beside(text: str, number: re.Match[str]) -> Iterator[Span]:
    """Yield the names beside a number that stands where a postcode would, whether or not they are known."""
    if not number["british"] and (following := _name_after(text, number)):
        yield following
    before = _before(text, number.start())
    offset, lead = number.start() - len(before), GAP_BEFORE.sub("", before)
    if (town := LAST_WORD.search(lead)) and may_be_a_town(town[0]):
        is_bracketed = before.endswith("(") and towns_with_postcode(number[0])
        is_placed = is_bracketed or _fits(town[0], number[0]) or _ends_with_street(lead[: town.start()])
        if number["british"] or (FIVE_DIGITS.fullmatch(number[0]) and is_placed):
            yield offset + town.start(), offset + town.end()


def _name_after(text: str, number: re.Match[str]) -> Span | None:
    before = _before(text, number.start())
    gap = GAP_AFTER.match(text, number.end())
    name = NAME.match(text, gap.end(), gap.end() + REACH) if gap else None
    if not gap or not name or not may_be_a_town(name[0]):
        return None
    digits = "".join(number[0].split())
    if STREET.match(fold(text[number.start() : name.end()])) and not towns_anywhere(name[0]):
        return None
    follows_street = _ends_with_street(before) or bool(COUNTRY_PREFIX.search(before))
    is_set_apart = bool(re.search(r"(?:[,–-] |\n|^)\Z", before))
    if len(digits) == 4 and not follows_street and (digits[:2] in ("19", "20") or not is_set_apart):
        return None
    # A known town ends where its name does: "10115 Berlin Eintritt frei".
    for word in reversed(list(re.finditer(r"\S+", name[0]))):
        if _fits(name[0][: word.end()], digits):
            return name.start(), name.start() + word.end()
    if "\n" in gap[0] and not (follows_street and towns_anywhere(name[0])):
        return None
    ends_line = text[name.end() : name.end() + 1] in ("", "\n", "," if len(digits) == 5 else "")
    is_a_count = digits.endswith("000") or digits != number[0]
    is_likely = towns_with_postcode(digits) or (ends_line and before.endswith(", "))
    is_business = BUSINESS_MAIL.match(fold(text[name.end() : name.end() + REACH]))
    return name.span() if follows_street or is_business or (is_likely and not is_a_count) else None


def _before(text: str, position: int) -> str:
    return text[max(position - REACH, 0) : position]


def may_be_a_town(name: str) -> bool:
    return not NOT_A_TOWN.match(fold(name))


def _fits(name: str, postcode: str) -> bool:
    """Return whether a town of this name may have the postcode. Abroad, only its length is known."""
    return any(
        _is_near(town, postcode) or DIGITS_ABROAD.get(town.country) == len(postcode)
        for town in towns_anywhere(name)
    )


def _is_near(town: Town, postcode: str) -> bool:
    return len(postcode) == 5 and any(one[:2] == postcode[:2] for one in town.postcodes)


def _ends_with_street(text: str) -> bool:
    line = text.rstrip(" ,-–\n")
    streets = [*STREET.finditer(fold(line)), *BARE_STREET.finditer(line)]
    # A French street's pattern runs on into the next sentence.
    return any(one.end() == len(line) and not re.search(r"[a-z]{4}(?<!str)[.!?]", one[0]) for one in streets)
