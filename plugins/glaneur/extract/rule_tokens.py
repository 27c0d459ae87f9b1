"""Cut a text into the words that rules such as "tous les mardis sauf le 14 juillet" are made of."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from glaneur.extract.date_names import any_of, calendar
from glaneur.extract.dates import WrittenDate
from glaneur.extract.page_text import PageText, between
from glaneur.extract.times import WrittenTime
from glaneur.extract.vocabulary import any_word

ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "fifth": 5, "last": -1}
SETS_OF_DAYS = {"daily": (0, 1, 2, 3, 4, 5, 6), "weekend": (5, 6), "workdays": (0, 1, 2, 3, 4)}
DAY_NUMBER = re.compile(r" ([0-3]?\d)(?:er)?\b(?![.:]\d| ?(?:-|h\b|uhr|[ap]m\b|bis|to\b|heure))")
# Where two lists have a phrase that starts at the same word, the earlier list wins.
KINDS = (
    *("term", "school_holidays", "holidays", "irregular", "fortnightly", *SETS_OF_DAYS, "monthly", "every"),
    *("but", "closed", "open", "including", "since", "until", "between", "not_a_start", *ORDINALS),
    *("part_of_day", "season", "filler"),
)


@dataclass(frozen=True)
class Token:
    kind: str
    """One of KINDS, or "weekday", "run", "month", "date", "time", "stop", or "word" for any other."""
    start: int
    end: int
    numbers: tuple[int, ...] = ()
    """Its days of the week, where Monday is 0, or its months."""
    plural: bool = False
    day: int | None = None
    """The number in "samedi 6"."""
    years: tuple[int, ...] = ()
    date: WrittenDate | None = None
    time: WrittenTime | None = None


def sentences(page: PageText, start: int, end: int) -> Iterator[list[Token]]:
    """Yield the tokens of each sentence or line between two offsets, less those that only join others."""
    sentence: list[Token] = []
    for token in _tokens(page, start, end):
        if token.kind == "stop":
            yield sentence
            sentence = []
        elif token.kind != "filler":
            sentence.append(token)
    yield sentence


def _tokens(page: PageText, start: int, end: int) -> Iterator[Token]:
    dates = [one for one in between(page.dates, start, end) if not one.is_bare]
    known = [Token("date", one.start, one.end, date=one) for one in dates]
    known += [Token("time", one.start, one.end, time=one) for one in between(page.times, start, end)]
    language = page.capture.language.partition("-")[0]
    for token in [*sorted(known, key=lambda one: one.start), Token("filler", end, end)]:
        # The days of "9 et 16 mars" share their end, and the times inside a range are the range's.
        if token.start < start and not token.date:
            continue
        for match in _pattern(language).finditer(page.folded, start, token.start):
            yield _token(match, page, language)
        yield token
        start = max(start, token.end)
        # "Sept." and "p.m." take the full stop of a sentence that they end.
        if page.text[start - 1 : start + 1] == ". " and page.text[start + 1 : start + 2].isupper():
            yield Token("stop", start, start)


def _token(match: re.Match[str], page: PageText, language: str) -> Token:
    kind, names = match.lastgroup or "word", calendar(language)
    if kind == "run":
        return Token(kind, *match.span(), _cycle(names.weekdays[match["d1"]], names.weekdays[match["d2"]], 7))
    if kind == "weekday":
        number = None if match["plural"] else DAY_NUMBER.match(page.folded, match.end("d"))
        day, end = (int(number[1]), number.end()) if number else (None, match.end())
        return Token(kind, match.start(), end, (names.weekdays[match["d"]],), bool(match["plural"]), day)
    if kind == "short":
        # "Mon", "mer" and "die" are words too.
        if between(page.times, match.end(), match.end() + 4):
            days = tuple(names.weekdays[one] for one in re.findall(r"\w+", match[0]) if one in names.weekdays)
            return Token("weekday", *match.span(), days)
        return Token("filler" if len(match[0]) < 4 else "word", *match.span())
    if kind == "month":
        first, last = (names.months[match[name] or match["m1"]] - 1 for name in ("m1", "m2"))
        years = tuple(int(year) for year in (match["y1"], match["y2"]) if year)
        return Token(kind, *match.span(), tuple(one + 1 for one in _cycle(first, last, 12)), years=years)
    if kind in SETS_OF_DAYS:
        return Token("run", *match.span(), SETS_OF_DAYS[kind])
    # Folded, the French "des" is also "dès".
    is_article = kind == "since" and page.text[match.start() : match.end()].lower() == "des"
    runs_on = (
        kind == "stop" and match[0] == "." and not page.text[match.end() + 1 : match.end() + 2].isupper()
    )
    return Token("filler" if is_article or runs_on else kind, *match.span())


def _cycle(first: int, last: int, size: int) -> tuple[int, ...]:
    return tuple((first + step) % size for step in range((last - first) % size + 1))


def _in_full(names: Mapping[str, int]) -> str:
    """Return a pattern for the names that are not the start of a longer one."""
    return any_of(one for one in names if not any(other != one and other.startswith(one) for other in names))


@cache
def _pattern(language: str) -> re.Pattern[str]:
    names = calendar(language)
    day, month = any_of(names.weekdays), any_of(names.months)
    to = rf" ?(?:-|>|→|{any_word('recurrence.to', 'recurrence.until')}) ?"
    listed = "|".join(f"(?P<{kind}>{any_word(f'recurrence.{kind}')})" for kind in KINDS)
    return re.compile(
        rf"(?P<stop>\n|[.!?](?= ))|\b(?=\w)(?:"
        rf"(?P<run>(?P<d1>{day})s?\b\.?{to}(?P<d2>{day})s?\b)"
        rf"|(?P<weekday>(?P<d>{_in_full(names.weekdays)})(?P<plural>s)?\b(?: \d\d?(?:er)?\b)?)"
        rf"|{listed}"
        rf"|(?P<short>(?:{day})\b\.?(?: ?[,/&+] ?(?:{day})\b\.?){{0,6}})"
        rf"|(?P<month>(?P<m1>{month})\b(?: (?P<y1>20\d\d))?(?:{to}(?P<m2>{month})\b(?: (?P<y2>20\d\d))?)?)"
        rf"|(?P<word>\w+))"
    )
