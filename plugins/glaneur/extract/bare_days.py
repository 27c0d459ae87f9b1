"""Find the days that are written with no month, and take it from a heading or a date nearby."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

from glaneur.extract.date_patterns import AND, ARTICLE, AT, DAY, NOT_A_DAY, ORDINAL, UNTIL, Patterns
from glaneur.extract.written_date import LEAP_YEAR, WrittenDate

REACH = 1500
"""How many characters a month carries on, from where it was last stated or used."""
SAME_SENTENCE = 80
SHORTEST_FULL_NAME = 5
NEAR = timedelta(days=13)
LONGEST_RANGE = 92
LISTED_DAY = re.compile(rf"(?P<day>\d+){ORDINAL}")
LEADS_A_DAY = re.compile(rf"(?:\dh|\b{AND}|\b{UNTIL}|{ARTICLE}) $")
RUNS_ON = re.compile(rf" (?!(?:{AT}|{AND}|{UNTIL})\s|[a-z]{{2,4}}\.? \d)[a-z]")


class _Shapes(NamedTuple):
    heading: re.Pattern[str]
    day: re.Pattern[str]


class _Heading(NamedTuple):
    start: int
    month: int
    year: int | None


@cache
def _shapes(known: Patterns) -> _Shapes:
    return _Shapes(
        heading=re.compile(
            rf"^(?P<lead>[^\d\n]{{0,30}}?)\b(?P<month>{known.month})\.?"
            r"(?: (?P<year>20\d\d))?(?: ?:|[^\w\n]{0,3}$)",
            re.MULTILINE,
        ),
        day=re.compile(
            # "Sa 10-18" gives hours, and "Fr. 25.-" a price.
            rf"\b(?P<weekday>{known.weekday})\.?,?\s?(?:{ARTICLE} )?"
            rf"(?P<day>{DAY}){NOT_A_DAY}(?!\.?-(?![ a-z])|/\d){ORDINAL}(?<!\.)(?!\w)"
            rf"|^(?:{ARTICLE} )?(?P<days>{DAY}{ORDINAL}(?: ?(?:{UNTIL}|{AND}) ?{DAY}{ORDINAL}){{0,6}})"
            r"(?= ?:(?!\d\d)| - [a-z])"
            rf"|{ARTICLE} (?P<timed>{DAY}){ORDINAL}(?= {AT} \d\d?(?: ?h|:))",
            re.MULTILINE,
        ),
    )


def bare_days(text: str, dates: Sequence[WrittenDate], known: Patterns) -> Iterator[WrittenDate]:
    """Yield the days of a folded text that stand outside `dates`, such as "Samedi 9" under "JANVIER"."""
    matches = [one for one in _shapes(known).day.finditer(text) if _is_untaken(one, dates) and _is_a_day(one)]
    headings = _headings(text, dates, known) if matches else []
    heading, passed, last_used = None, 0, -REACH
    for match in matches:
        while passed < len(headings) and headings[passed].start < match.start():
            heading, last_used, passed = headings[passed], headings[passed].start, passed + 1
        in_reach = match.start() - last_used < REACH
        for bare in _days(match, known):
            found = _by_its_sentence(bare, text, dates) if not match["days"] else None
            if not found and heading and in_reach:
                found = replace(bare, month=heading.month, year=heading.year)
            if not found and match["weekday"]:
                found = _by_a_date(bare, dates, chained=in_reach)
            if found and found.exists:
                last_used = match.start()
                yield replace(found, is_bare=True)


def _index(dates: Sequence[WrittenDate], offset: int) -> int:
    return bisect_left(dates, offset, key=lambda one: one.start)


def _is_untaken(match: re.Match[str], dates: Sequence[WrittenDate]) -> bool:
    index = _index(dates, match.end())
    return not index or dates[index - 1].end <= match.start()


def _is_a_day(match: re.Match[str]) -> bool:
    """Return whether a short name is a weekday, and not a word as in "son 1er album"."""
    if not match["weekday"] or len(match["weekday"]) >= SHORTEST_FULL_NAME:
        return True
    before = match.string[max(match.start() - 12, 0) : match.start()]
    follows_a_word = re.search(r"[a-z] $", before) and not LEADS_A_DAY.search(before)
    is_a_rank = not match[0][-1].isdigit() and RUNS_ON.match(match.string, match.end())
    return not follows_a_word and not is_a_rank


def _headings(text: str, dates: Sequence[WrittenDate], known: Patterns) -> list[_Heading]:
    """Return the lines that name a month. Three in a row are a menu."""
    found = [
        one
        for one in _shapes(known).heading.finditer(text)
        if _is_untaken(one, dates)
        and not (one["lead"].strip() and len(one["month"]) < 4 and one["month"] != "mai")
    ]
    starts = {one.start() for one in found}
    seconds = {one.end() + 1 for one in found} & starts
    in_menus = {one.end() + 1 for one in found if one.start() in seconds}
    return [
        _Heading(one.start(), known.names.months[one["month"]], int(one["year"]) if one["year"] else None)
        for one in found
        if one.end() + 1 not in starts and one.start() not in in_menus
    ]


def _days(match: re.Match[str], known: Patterns) -> Iterator[WrittenDate]:
    """Yield the days of a match, each with month 0."""
    if match["days"]:
        for one in LISTED_DAY.finditer(match.string, *match.span("days")):
            yield WrittenDate(*one.span(), int(one["day"]), 0)
    elif match["timed"]:
        yield WrittenDate(match.start("timed"), match.end(), int(match["timed"]), 0)
    else:
        yield WrittenDate(*match.span(), int(match["day"]), 0, weekday=known.names.weekdays[match["weekday"]])


def _by_its_sentence(bare: WrittenDate, text: str, dates: Sequence[WrittenDate]) -> WrittenDate | None:
    """Return the day of "vendredi 5 à 20h et dimanche 7 mars à 17h"."""
    index = _index(dates, bare.end)
    later = dates[index] if index < len(dates) else None
    if not later or later.start - bare.end > SAME_SENTENCE or "\n" in text[bare.end : later.start]:
        return None
    if bare.weekday is None:
        return replace(bare, month=later.month, year=later.year) if bare.day < later.day else None
    return day_around(bare, later)


def _by_a_date(bare: WrittenDate, dates: Sequence[WrittenDate], chained: bool) -> WrittenDate | None:
    index = _index(dates, bare.start)
    nearby = [
        one for one in dates[max(index - 3, 0) : index][::-1] if chained or bare.start - one.end < REACH
    ]
    nearby += [one for one in dates[index : index + 1] if one.start - bare.end < REACH // 5]
    nearby.sort(key=lambda one: not one.until)
    return next(filter(None, (day_around(bare, one) for one in nearby)), None)


def day_around(bare: WrittenDate, stated: WrittenDate) -> WrittenDate | None:
    """Return the one day, in a range or close to a date, that has this number and weekday."""
    first = stated.in_year(stated.year or LEAP_YEAR + 1) or stated.in_year(LEAP_YEAR)
    if not first or not 1 < first.year < date.max.year - 1:
        return None
    weekday = first.weekday() if stated.year else stated.weekday
    if stated.until:
        ends = filter(None, map(stated.until.in_year, (first.year, first.year + 1)))
        length = min(((end - first).days for end in ends if end >= first), default=0)
        steps = range(length + 1 if length <= LONGEST_RANGE else 0)
    else:
        reach = NEAR.days if weekday is not None else NEAR.days // 2
        steps = range(-reach, reach + 1)
    days = [
        day
        for step in steps
        if (weekday is None or (weekday + step) % 7 == bare.weekday)
        and (day := first + timedelta(step)).day == bare.day
    ]
    return replace(bare, month=days[0].month, year=stated.year and days[0].year) if len(days) == 1 else None
