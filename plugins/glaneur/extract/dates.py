"""Find the dates in a text, as written: the year may be missing, and is not guessed here."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from itertools import pairwise

from glaneur.capture.words import fold
from glaneur.extract.date_names import Calendar, any_of, calendar

LEAP_YEAR = 2000
DAY = r"(?:3[01]|[12]\d|0?[1-9])"
ORDINAL = r"(?: ?er\b|st\b|nd\b|rd\b|th\b|o\b|\.(?!\d))?"
NOT_A_DAY = r"(?!\d| ?(?:[:.,]\d\d(?!\d)|h\b|h\d|uhr|[ap]\.?m\b|[€$£%]|ans\b|min))"
YEAR = r"(?:,?\s(?:de |- )?(?P<year>(?:1[5-9]|20)\d\d)(?![\d:h€]| ?[€$£]|[-/]\d)|,? '(?P<short>\d\d)\b)?"
UNTIL = r"(?:-|>|»|→|au|jusqu'au|to|through|thru|until|till|bis(?: zum)?|al)"
AND = r"(?:,|&|\+(?!\n)|/|et|and|und|i|y)"
BETWEEN_DATES = re.compile(rf"(?:[\s,@|-]|a |at )*(?:\d\d?[:h]\d*(?: ?[ap]m| uhr)?)?\s*{UNTIL}\s*(?:le )?")


@dataclass(frozen=True)
class WrittenDate:
    start: int
    end: int
    day: int
    month: int
    year: int | None = None
    weekday: int | None = None
    until: "WrittenDate | None" = None
    """The last day, where this is the first of a range."""

    def in_year(self, year: int) -> date | None:
        try:
            return date(year, self.month, self.day)
        except ValueError:
            return None


@dataclass(frozen=True)
class _Patterns:
    dates: re.Pattern[str]
    day_before: re.Pattern[str]
    day_after: re.Pattern[str]
    weekday_before: re.Pattern[str]
    weekday_after: re.Pattern[str]


@cache
def _patterns(names: Calendar) -> _Patterns:
    month, weekday = any_of(names.months), any_of(names.weekdays)
    edge = r"(?<![\w:/])(?<!\d[.,])"
    return _Patterns(
        dates=re.compile(
            rf"(?:{edge}|(?:(?<=\b\d/)|(?<=\b\d\d/))(?=\d\d? (?:{month})\b))"
            r"(?:(?P<iso>(?:19|20)\d\d)[-/](?P<im>\d\d)[-/](?P<id>\d\d)(?!\d)"
            r"|(?P<a>\d\d?)(?P<sep>[./-]|\. | / )(?P<b>\d\d?)"
            r"(?:(?P=sep)(?P<y>(?:19|20)?\d\d)(?![./]?\d|:\d| ?h\b)|(?P<dot>\.)?(?![./]?\d))"
            # In "16-18 mars" the numbers are two days.
            rf"(?:(?<=\d{{4}})|(?! (?:{month})(?![a-z'])))"
            rf"|(?:(?P<d1>{DAY}){ORDINAL}[\s-]?(?:de |d'|of )?(?P<m1>{month})(?![a-z'])\.?"
            rf"|(?P<m2>{month})\.?\s(?P<d2>{DAY}){NOT_A_DAY}(?:st|nd|rd|th)?\b(?! (?:{month})\b)){YEAR})"
        ),
        day_before=re.compile(rf"{edge}(?P<day>{DAY}){ORDINAL}\s?(?:(?P<until>{UNTIL})|{AND})\s?(?:le )?$"),
        day_after=re.compile(
            rf" ?(?:(?P<until>{UNTIL})|{AND}) ?(?P<day>{DAY}){NOT_A_DAY}(?:st|nd|rd|th)?\b(?![/-]\d|"
            rf" [a-z]{{3}}){YEAR}"
        ),
        weekday_before=re.compile(rf"\b(?P<name>{weekday})\.?,?(?:\s|\s[|-] )?(?:the |le |den |der )?$"),
        weekday_after=re.compile(rf",? \(?(?P<name>{weekday})\b(?=[.,)]| [/|·•]| \d\d?[:h]|$|\n)"),
    )


def find_dates(text: str, language: str = "", month_first: bool = False) -> list[WrittenDate]:
    """Return the dates of a text.

    `month_first` settles 03/04/2027 unless another date of the text, or a weekday, does.
    """
    names, folded = calendar(language), fold(text)
    matches = list(_patterns(names).dates.finditer(folded))
    proofs = {int(m["b"]) > 12 for m in matches if m["y"] and (int(m["a"]) > 12) != (int(m["b"]) > 12)}
    month_first = proofs.pop() if len(proofs) == 1 else month_first
    found: list[WrittenDate] = []
    for match in matches:
        floor = found[-1].end if found else 0
        if match.start() >= floor and (written := _written(match, names, month_first, floor)):
            found += _sharing_its_month(written, match, names, floor)
    return _with_ranges([one for one in found if one.in_year(one.year or LEAP_YEAR)], folded)


def _year(digits: str | None) -> int | None:
    return None if digits is None else int(digits) + (0 if len(digits) == 4 else 2000)


def _written(match: re.Match[str], names: Calendar, month_first: bool, floor: int) -> WrittenDate | None:
    start, weekday = _weekday_before(match.string, match.start(), names, floor)
    if weekday is None and (after := _patterns(names).weekday_after.match(match.string, match.end())):
        weekday = names.weekdays[after["name"]]
    if match["iso"]:
        return WrittenDate(start, match.end(), int(match["id"]), int(match["im"]), int(match["iso"]), weekday)
    if not match["a"]:
        spelled = int(match["d1"] or match["d2"]), names.months[match["m1"] or match["m2"]]
        return WrittenDate(start, match.end(), *spelled, _year(match["year"] or match["short"]), weekday)
    if not match["y"] and not _means_a_day(match, weekday):
        return None
    first, second = int(match["a"]), int(match["b"])
    orders = [(second, first), (first, second)] if month_first and match["sep"] != "." else [(first, second)]
    options = [WrittenDate(start, match.end(), *order, _year(match["y"]), weekday) for order in orders]
    days = [(one, day) for one in options if (day := one.in_year(one.year or LEAP_YEAR))]
    fitting = [one for one, day in days if one.year and day.weekday() == weekday]
    return next(iter([*fitting, *(one for one, _ in days)]), None)


def _means_a_day(match: re.Match[str], weekday: int | None) -> bool:
    """Return whether two numbers are a day and a month.

    Without a year, 10.11 may be a time or a price, and 1/2 a fraction.
    """
    text, padded = match.string, len(match["b"]) == 2
    if re.match(r" ?(?:uhr|h\b|[ap]m\b|[€$£])", text[match.end() : match.end() + 5]):
        return False
    if match["sep"] == ".":
        if padded and re.match(r" [-|·/a ]*\d\d?(?:h|:\d\d)", text[match.end() : match.end() + 10]):
            return True
        return (bool(match["dot"]) and padded) or (weekday is not None and (padded or bool(match["dot"])))
    announced = text.endswith(("le ", "du ", "au ", "on "), 0, match.start())
    return match["sep"] == "/" and (weekday is not None or (padded and (announced or len(match["a"]) == 2)))


def _weekday_before(text: str, start: int, names: Calendar, floor: int) -> tuple[int, int | None]:
    found = _patterns(names).weekday_before.search(text, max(start - 24, floor), start)
    return (found.start(), names.weekdays[found["name"]]) if found else (start, None)


def _sharing_its_month(
    one: WrittenDate, match: re.Match[str], names: Calendar, floor: int
) -> list[WrittenDate]:
    """Add the bare days of "du 17 au 26 mars", "5, 6 et 7 mars" and "May 9-10, 2026"."""
    patterns, text, days = _patterns(names), match.string, [one]
    while (match["d1"] or match["dot"] or match["y"]) and (
        before := patterns.day_before.search(text, max(days[0].start - 24, floor), days[0].start)
    ):
        if int(before["day"]) >= days[0].day:
            break
        start, weekday = _weekday_before(text, before.start(), names, floor)
        earlier = replace(one, start=start, day=int(before["day"]), weekday=weekday)
        days = [replace(earlier, until=days[0]), *days[1:]] if before["until"] else [earlier, *days]
    while match["d2"] and not days[-1].year and (after := patterns.day_after.match(text, days[-1].end)):
        if int(after["day"]) <= (days[-1].until or days[-1]).day:
            break
        shared = {"end": after.end(), "year": _year(after["year"] or after["short"])}
        days = [replace(day, end=after.end(), year=shared["year"]) for day in days]
        later = replace(days[-1], day=int(after["day"]), weekday=None, until=None)
        days = [*days[:-1], replace(days[-1], until=later)] if after["until"] else [*days, later]
    return days


def _with_ranges(dates: list[WrittenDate], text: str) -> list[WrittenDate]:
    def joined() -> Iterator[WrittenDate]:
        taken = None
        for first, last in pairwise([*dates, None]):
            if first is None or first is taken:
                continue
            if (
                last
                and not first.until
                and first.end < last.start
                and BETWEEN_DATES.fullmatch(text, first.end, min(last.start, first.end + 40))
            ):
                wraps = (last.month, last.day) < (first.month, first.day)
                year = first.year or (last.year - wraps if last.year else None)
                yield replace(first, end=last.end, year=year, until=last)
                taken = last
            else:
                yield first

    return list(joined())
