"""Find the times of day in a text."""

import re
from dataclasses import dataclass
from datetime import time

from glaneur.capture.words import fold
from glaneur.extract.date_names import any_of
from glaneur.extract.date_patterns import ARROW
from glaneur.extract.vocabulary import any_word, words


def _any(name: str) -> str:
    return any_word(f"written_time.{name}")


CLOCK_UNITS, NOON = words("written_time.clock_units"), words("written_time.noon")
UNITS = any_of([*words("written_time.units"), *CLOCK_UNITS])
CLOCK = re.compile(
    rf"(?:(?P<named>{any_word('written_time.noon', 'written_time.midnight')})"
    r"|(?P<hour>[012]?\d)(?:(?P<colon>:)(?P<minute>[0-5]\d)(?::00)?|\.(?P<dotted>[0-5]\d))?(?!\d))"
    rf"(?: ?(?P<half>[ap])(?:\.m\b\.?|m\b)|(?: ?(?P<unit>{UNITS})(?![a-z]))?"
    rf"(?:(?<=[a-z])(?: (?P<half_past>{_any('half_past')})"
    rf"|(?::?| (?!\d\d(?:[:/.,]\d| ?(?:€|h\b|h\d|{_any('counted')}))))(?P<late>[0-5]\d)(?!\d)"
    r"(?: ?mi?n\b)?))?)"
)
START = re.compile(
    r"(?:(?<![\w€$£+])(?<!\d[.,:])|(?<=h\+)|(?<=\dt)|(?<=\ba))\d|"
    + any_word("written_time.noon", "written_time.midnight")
)
UNTIL = re.compile(rf" ?- ?|\n-\n|\s?(?:{ARROW}|{any_of(words('written_time.until'))})\s?")
AND = re.compile(rf",? ?(?:[,&/+]|{_any('and')}) ?")
BETWEEN = re.compile(rf"{_any('between')} $")
AT = re.compile(rf"{_any('at')} ?$")
ANNOUNCED = re.compile(rf"{_any('announced')} ?:? ?$")
NOT_NOON = re.compile(rf"{_any('not_noon')}[ -]$")
LENGTH_BEFORE = re.compile(rf"{_any('length_labels')}[^\d\n]{{0,24}}\n?$|{_any('length_before')} $")
LENGTH_AFTER = re.compile(rf" ?(?:\(?{_any('length_after')}(?!-)|/24)")
PRICE_AFTER = re.compile(r" ?[€$£%](?!\d)")
LONGEST_LIST = 6


@dataclass(frozen=True)
class WrittenTime:
    start: int
    end: int
    at: time
    until: time | None = None


def find_times(text: str) -> list[WrittenTime]:
    folded, found, position = fold(text), [], 0
    while start := START.search(folded, position):
        clock = CLOCK.match(folded, start.start())
        written = _written(clock, text) if clock else None
        found += [written] if written else []
        position = written.end if written else start.end()
    return found


def _written(clock: re.Match[str], original: str) -> WrittenTime | None:
    before = clock.string[max(clock.start() - 40, 0) : clock.start()]
    if clock["named"] and NOT_NOON.search(before):
        return None
    last = _next(clock, UNTIL) or (_next(clock, AND) if BETWEEN.search(before) else None)
    if last and _is_marked(last) and (until := _time(last, last["half"])) is not None:
        at = _sharing(clock, last)
        return None if at is None else WrittenTime(clock.start(), last.end(), at, until)
    at = _in_a_list(clock)
    if at is None and (_is_marked(clock) or (clock["dotted"] and ANNOUNCED.search(before))):
        at = _time(clock, clock["half"])
    if at is None or PRICE_AFTER.match(clock.string, clock.end()):
        return None
    if not AT.search(before) and (
        _is_a_name(clock, original) if clock["named"] else _is_a_length(clock, before)
    ):
        return None
    return WrittenTime(clock.start(), clock.end(), at)


def _next(clock: re.Match[str], link: re.Pattern[str]) -> re.Match[str] | None:
    linked = link.match(clock.string, clock.end())
    found = CLOCK.match(clock.string, linked.end()) if linked else None
    return (
        None
        if found and re.match(r"[./]\d", found.string[found.end() : found.end() + 2]) and not found["unit"]
        else found
    )


def _sharing(clock: re.Match[str], last: re.Match[str]) -> time | None:
    """Return a time that may take its unit from a later one: "2-4 pm", "19 bis 21 Uhr"."""
    at, until = _time(clock, clock["half"] or last["half"]), _time(last, last["half"])
    if at is None or until is None or (clock["hour"] == "24" and not _is_marked(clock)):
        return None
    if last["half"] and not clock["half"] and not clock["named"]:
        return at.replace(hour=(at.hour + 12) % 24) if at > until and int(clock["hour"]) <= 12 else at
    return at if _is_marked(clock) or ((last["unit"] or clock["dotted"]) and at < until) else None


def _in_a_list(clock: re.Match[str]) -> time | None:
    """Return the first time of "7:00 & 9:30 PM" or "15 et 17h"."""
    if clock["half"] or clock["unit"] or clock["named"]:
        return None
    last = clock
    for _ in range(LONGEST_LIST):
        # A comma or a slash after a bare number more often ends a day or a street's number.
        if not (following := _next(last, AND)) or (
            not (last["colon"] or last["dotted"])
            and clock.string[last.end() : following.start()].strip() in ",/"
        ):
            return None
        last = following
        if last["half"] or last["unit"]:
            return _sharing(clock, last)
    return None


def _is_a_name(clock: re.Match[str], original: str) -> bool:
    """Return whether a word such as "Midi" is part of a name."""
    rest = clock.string[clock.end() : clock.end() + 2]
    in_a_phrase = re.match(r"[ -][a-z]", rest) or re.search(
        r"[a-z] $", clock.string[max(clock.start() - 2, 0) : clock.start()]
    )
    return original[clock.start()].isupper() and bool(in_a_phrase)


def _is_a_length(clock: re.Match[str], before: str) -> bool:
    hour = int(clock["hour"])
    if clock["half"] or clock["unit"] in CLOCK_UNITS:
        return False
    # Alone, "1h30" is far more often a length than the middle of the night.
    if clock["unit"] and (0 < hour < 5 or hour == 24):
        return True
    is_likely = hour <= 12 or hour == 24
    return is_likely and bool(LENGTH_BEFORE.search(before) or LENGTH_AFTER.match(clock.string, clock.end()))


def _is_marked(clock: re.Match[str]) -> bool:
    return any(clock[group] for group in ("named", "colon", "half", "unit"))


def _time(clock: re.Match[str], half: str | None) -> time | None:
    minute = 30 if clock["half_past"] else int(clock["minute"] or clock["dotted"] or clock["late"] or 0)
    if clock["named"]:
        return time(12 * (clock["named"] in NOON), minute)
    hour = int(clock["hour"])
    if half and 1 <= hour <= 12:
        hour = hour % 12 + 12 * (half == "p")
    return time(hour % 24, minute) if hour <= 24 else None
