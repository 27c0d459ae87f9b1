"""Find the dates in a text, as written: the year may be missing, and is not guessed here."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from glaneur.capture.words import fold
from glaneur.extract.bare_days import bare_days
from glaneur.extract.date_names import calendar
from glaneur.extract.date_patterns import ARTICLE, BETWEEN_DATES, DAY, NOT_A_DAY, Patterns, patterns
from glaneur.extract.numeric_dates import means_a_day
from glaneur.extract.written_date import LEAP_YEAR, WrittenDate

__all__ = ["WrittenDate", "find_dates"]

LOOK_BACK = 24
LONGEST_LINK = 40
"""Between the two dates of a range."""
NEXT_DAY = re.compile(rf"(?P<gap>\s?)(?P<day>{DAY}){NOT_A_DAY}")
ENTRY = re.compile(r" ?:| - [a-z]")
ANNOUNCED = re.compile(rf"{ARTICLE}\s$")


def find_dates(text: str, language: str = "", month_first: bool = False) -> list[WrittenDate]:
    """Return the dates of a text, in order.

    `month_first` settles 03/04/2027 unless another date of the text, or a weekday, does.
    """
    known, folded = patterns(calendar(language)), fold(text)
    matches = list(_matches(folded, known))
    proofs = {int(m["b"]) > 12 for m in matches if m["y"] and (int(m["a"]) > 12) != (int(m["b"]) > 12)}
    month_first = proofs.pop() if len(proofs) == 1 else month_first
    found: list[WrittenDate] = []
    for match in matches:
        floor = found[-1].end if found else 0
        if match.start() >= floor and (written := _written(match, known, month_first, floor)):
            days = (
                _days_after(written, folded, known)
                if match["d2"]
                else _days_before(written, match, known, floor)
            )
            found += [one for one in days if one.exists]
    return list(_with_ranges(_with_bare_days(found, folded, known, language), folded))


def _matches(text: str, known: Patterns) -> Iterator[re.Match[str]]:
    position = 0
    while match := known.dates.search(text, position):
        if _is_a_date(match, known):
            yield match
            position = match.end()
        else:
            position = match.start() + 1


def _is_a_date(match: re.Match[str], known: Patterns) -> bool:
    text, start = match.string, match.start()
    weekday = _weekday_before(text, start, known, 0)[1]
    if start and text[start - 1].isalpha() and weekday is None:
        return False
    if match["a"]:
        return means_a_day(match, weekday is not None)
    if match["m1"] and not match["year"] and (following := NEXT_DAY.match(text, match.end())):
        # "Lun 11 Mar 12" is two days of a week, and in "14-18\nJuly 27" the month goes with its own line.
        is_next = following["day"].lstrip("0") in ("1", str(_day(match) + 1))
        if is_next and weekday == 0 and match["m1"] in known.names.weekdays:
            return False
        if match["gap1"] == "\n" and following["gap"] == " ":
            return False
    if "\n" in (match["gap1"], match["gap2"]):
        # The end of one line and the start of the next are no date, unless they are the lines of a box.
        in_a_list = match["d2"] and ENTRY.match(text, match.end())
        return not in_a_list and bool(known.box_lead.search(text, max(start - LOOK_BACK, 0), start))
    return True


def _day(match: re.Match[str]) -> int:
    written = match["d1"] or match["d2"]
    return int(written) if written.isdecimal() else 1


def _year(digits: str | None) -> int | None:
    return None if digits is None else int(digits) + (0 if len(digits) == 4 else 2000)


def _written(match: re.Match[str], known: Patterns, month_first: bool, floor: int) -> WrittenDate | None:
    start, weekday = _weekday_before(match.string, match.start(), known, floor)
    if weekday is None and (after := known.weekday_after.match(match.string, match.end())):
        weekday = known.names.weekdays[after["name"]]
    if match["iso"]:
        return WrittenDate(start, match.end(), int(match["id"]), int(match["im"]), int(match["iso"]), weekday)
    if not match["a"]:
        month, year = known.names.months[match["m1"] or match["m2"]], _year(match["year"] or match["short"])
        return WrittenDate(start, match.end(), _day(match), month, year, weekday)
    first, second = int(match["a"]), int(match["b"])
    may_swap = month_first and match["sep"] not in (".", "\n")
    orders = [(second, first), (first, second)] if may_swap else [(first, second)]
    options = [WrittenDate(start, match.end(), *order, _year(match["y"]), weekday) for order in orders]
    days = [(one, day) for one in options if (day := one.in_year(one.year or LEAP_YEAR))]
    fitting = [one for one, day in days if one.year and day.weekday() == weekday]
    return next(iter([*fitting, *(one for one, _ in days)]), None)


def _weekday_before(text: str, start: int, known: Patterns, floor: int) -> tuple[int, int | None]:
    found = known.weekday_before.search(text, max(start - LOOK_BACK, floor), start)
    return (found.start(), known.names.weekdays[found["name"]]) if found else (start, None)


def _days_before(one: WrittenDate, match: re.Match[str], known: Patterns, floor: int) -> list[WrittenDate]:
    """Add the days that share the month of "du 17 au 26 mars" and "5, 6 et 7 mars"."""
    text, days = match.string, [one]
    while not match["iso"] and (
        before := known.day_before.search(text, max(days[0].start - LOOK_BACK, floor), days[0].start)
    ):
        start, weekday = _weekday_before(text, before.start(), known, floor)
        earlier = replace(days[0], start=start, day=int(before["day"]), weekday=weekday, until=None)
        if earlier.day >= days[0].day:
            # "Du 30 au 2 avril" starts in March.
            announced = weekday is not None or ANNOUNCED.search(text, max(start - LOOK_BACK, 0), start)
            if not announced or earlier.month != one.month or earlier.day - days[0].day < 15:
                break
            year = earlier.year and earlier.year - (one.month == 1)
            earlier = replace(earlier, month=(one.month - 2) % 12 + 1, year=year)
        days[:1] = (
            [replace(earlier, until=days[0].until or days[0])] if before["until"] else [earlier, days[0]]
        )
    return days


def _days_after(one: WrittenDate, text: str, known: Patterns) -> list[WrittenDate]:
    """Add the days that share the month of "May 9-10, 2026" and "March 5 & 6"."""
    days = [one]
    while not days[-1].year and (after := known.day_after.match(text, days[-1].end)):
        if int(after["day"]) <= (days[-1].until or days[-1]).day:
            break
        days = [replace(day, end=after.end(), year=_year(after["year"] or after["short"])) for day in days]
        later = replace(days[-1], day=int(after["day"]), weekday=None, until=None)
        days = [*days[:-1], replace(days[-1], until=later)] if after["until"] else [*days, later]
    return days


def _with_bare_days(dates: list[WrittenDate], text: str, known: Patterns, language: str) -> list[WrittenDate]:
    """Add the days that have no month. Among them, or on a French page, "Mar 12" may be a Tuesday."""
    twofold = {one.start: one for one in dates if _may_be_a_weekday(one, text, known)}
    plain = [one for one in dates if one.start not in twofold]
    bare = list(bare_days(text, list(_with_ranges(plain, text)), known))
    has_others = any(one.start not in twofold for one in bare)
    if language.startswith("en") or not (has_others or language.startswith(("fr", "es", "it"))):
        bare = [one for one in bare if one.start not in twofold]
    others = twofold | {one.start: one for one in bare}
    return sorted([*plain, *others.values()], key=lambda one: one.start)


def _may_be_a_weekday(one: WrittenDate, text: str, known: Patterns) -> bool:
    name = re.fullmatch(r"([a-z]+)\.?\s?\d\d?", text[one.start : one.end])
    return bool(name and name[1] in known.names.weekdays and name[1] in known.names.months)


def _with_ranges(dates: list[WrittenDate], text: str) -> Iterator[WrittenDate]:
    taken = None
    for first, last in pairwise([*dates, None]):
        if first is None or first is taken:
            continue
        if (
            last
            and not first.until
            and 0 < last.start - first.end <= LONGEST_LINK
            and BETWEEN_DATES.fullmatch(text, first.end, last.start)
        ):
            wraps = (last.month, last.day) < (first.month, first.day)
            year = first.year or (last.year - wraps if last.year else None)
            yield replace(first, end=last.end, year=year, until=last)
            taken = last
        else:
            yield first
