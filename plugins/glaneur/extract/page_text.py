"""A capture's text, with all that code can find in it and where."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import cached_property
from itertools import accumulate
from typing import Protocol, TypeVar

from glaneur.capture.content import Capture
from glaneur.capture.words import fold
from glaneur.extract.amounts import Amount, find_amounts
from glaneur.extract.dates import WrittenDate, find_dates
from glaneur.extract.reading import Context
from glaneur.extract.times import WrittenTime, find_times
from glaneur.extract.years import day_of_edition, day_of_season, infer_day

ENGLISH = re.compile(r"\b(?:the|and|of|with|for|from|this)\b|\d ?[ap]m\b|\$\d")
OTHER_TONGUES = re.compile(r"\b(?:les?|des?|du|et|une?|pour|der|die|und|mit|el|per)\b")
DAY_FIRST_ENGLISH = re.compile(r"[£€₹]|\.(?:uk|ie|au|nz|in|za|eu)/")
POSTED = re.compile(
    r"(?:publiee?|postee?|posted|published|mise? en ligne|ecrit|redige|creee?|veroffentlicht|erstellt|"
    r"written|\b(?:par|by|von) [\w.' -]{2,30}[,|·-])(?: le| on| am)? ?:?\s?$"
)
REVISED = re.compile(
    r"(?:mise? a jour|modifiee?|modification|updated?|modified|aktualisiert|stand)(?: le| on| am)? ?:?\s?$"
)
CLOCK_IN_A_RANGE = re.compile(r"\b\d\d?[:h]\d*(?: ?[ap]m| uhr)?")
BYLINE = re.compile(r",? ?[|/·-]? ?(?:par|by|von) \w|.{0,30}\b(?:comments?|commentaires?|kommentare?)\b")
SEASON = re.compile(r"\b(?:saison|season|spielzeit)[ /_-](?:20)?(\d\d) ?[/_-] ?(?:20)?(\d\d)\b")
ORDER = re.compile(
    r"\b(?:ignor|oubli|disregard|forget|vergiss)\w*(?: [\w']+){0,4} "
    r"(?:instructions|consignes|anweisungen)\b.*"
)


class Placed(Protocol):
    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


Found = TypeVar("Found", bound=Placed)


def between(found: Sequence[Found], start: int, end: int) -> Sequence[Found]:
    first, last = (bisect_left(found, offset, key=lambda one: one.start) for offset in (start, end))
    return found[first:last]


def _without_orders(text: str) -> str:
    """Blank what is addressed to a model, to the end of its line, and keep every offset."""
    letters = list(text)
    for order in ORDER.finditer(fold(text)):
        letters[order.start() : order.end()] = " " * len(order[0])
    return "".join(letters)


class PageText:
    def __init__(self, capture: Capture, context: Context) -> None:
        self.capture, self.context = capture, context
        self.text = capture.body or capture.text
        self._legible = _without_orders(self.text)
        self.folded = fold(self._legible)
        self.lines = self.text.split("\n")
        self.repeats = Counter(self.folded.split("\n"))
        self._starts = [0, *accumulate(len(line) + 1 for line in self.lines)]
        self.heading_row = self.lines.index(capture.heading) if capture.heading in self.lines else 0

    def row(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def offset(self, row: int) -> int:
        return self._starts[min(max(row, 0), len(self.lines))]

    def before(self, offset: int, size: int = 60) -> str:
        """Return the folded words that lead to an offset: its line's, or the line above as a label."""
        row = self.row(offset)
        start = self.offset(row if offset > self.offset(row) else row - 1)
        return self.folded[max(start, offset - size) : offset]

    def after(self, offset: int, size: int = 60) -> str:
        return self.folded[offset : offset + size].partition("\n")[0]

    def excerpt(self, quote: str) -> "PageText":
        """Return a quote as a page of its own, to be read by the same rules."""
        return PageText(self.capture.model_copy(update={"body": quote, "text": ""}), self.context)

    def dates_in(self, text: str) -> list[WrittenDate]:
        return find_dates(text, self.capture.language.partition("-")[0], self._month_first)

    @cached_property
    def dates(self) -> list[WrittenDate]:
        return self.dates_in(self._legible)

    @cached_property
    def times(self) -> list[WrittenTime]:
        # Dates are blanked first, so that "June 5 - 7 pm" is not from five to seven.
        letters = list(self._legible)
        for written in self.dates:
            letters[written.start : written.end] = " " * (written.end - written.start)
            for clock in CLOCK_IN_A_RANGE.finditer(self.folded, written.start, written.end):
                letters[clock.start() : clock.end()] = self.text[clock.start() : clock.end()]
        return find_times("".join(letters))

    @cached_property
    def amounts(self) -> list[Amount]:
        return find_amounts(self._legible)

    def is_stamp(self, written: WrittenDate) -> bool:
        """Say whether a date is about the page itself: when it was posted or revised."""
        before = self.before(written.start)
        signed = written.year and written.weekday is None and BYLINE.match(self.after(written.end))
        return bool(POSTED.search(before) or REVISED.search(before) or (signed and self._is_past(written)))

    @cached_property
    def posted_on(self) -> date | None:
        for written in self.dates:
            if written.year and self.is_stamp(written) and not REVISED.search(self.before(written.start)):
                return written.in_year(written.year)
        in_address = re.search(r"/(20\d\d)/(\d\d)/", self.capture.url)
        month = f"{in_address[1]}-{in_address[2]}-01" if in_address else ""
        with suppress(ValueError):
            return date.fromisoformat(self.capture.published or month)
        return None

    def day(self, written: WrittenDate) -> date | None:
        """Return the day meant, with the year that the page gives for it anywhere, else the likeliest."""
        stated = self._years.get((written.day, written.month))
        if not written.year and stated and written.weekday in (None, stated.weekday()):
            return stated
        if written.weekday is None:
            written = replace(written, weekday=self._weekdays.get((written.day, written.month)))
        if not written.year and not self.posted_on and (day := day_of_edition(written, self._editions)):
            return day
        if not written.year and (day := day_of_season(written, self._season)):
            return day
        if not written.year and written.weekday is None and not self.posted_on:
            written = replace(written, year=self._year_of_season.get(written.month))
        return infer_day(written, self.context.fetched_at.date(), self.posted_on, self._named_years)

    @cached_property
    def _editions(self) -> list[WrittenDate]:
        """The ranges of days with which a festival's site signs each of its pages."""
        last_line = self.lines[-1] if len(self.lines) > self.heading_row + 3 else ""
        return [one for one in self.dates_in(f"{last_line}\n{self.capture.footer}") if one.until]

    @cached_property
    def _season(self) -> int | None:
        """The first year of the one season that the address, or a tag beside the heading, names."""
        tags = self.lines[max(self.heading_row - 3, 0) : self.heading_row + 4]
        named = [*(SEASON.fullmatch(fold(line)) for line in tags), SEASON.search(self.capture.url)]
        years = {2000 + int(one[1]) for one in named if one and int(one[2]) == int(one[1]) + 1}
        return years.pop() if len(years) == 1 else None

    @cached_property
    def _named_years(self) -> set[int]:
        return set(map(int, re.findall(r"(?<!\d)20\d\d(?!\d)", f"{self.capture.whole} {self.capture.url}")))

    @cached_property
    def _year_of_season(self) -> dict[int, int]:
        """By month, the year of the page's full dates, such as a festival's, unless they are long past."""
        return {
            day.month: day.year
            for day in self._years.values()
            if day.year >= self.context.fetched_at.year - 1
        }

    @cached_property
    def _weekdays(self) -> dict[tuple[int, int], int]:
        return {(one.day, one.month): one.weekday for one in reversed(self.dates) if one.weekday is not None}

    @cached_property
    def _years(self) -> dict[tuple[int, int], date]:
        dates = [*self.dates_in(self.capture.title), *(one for one in self.dates if not self.is_stamp(one))]
        days = [day for one in dates if one.year and (day := one.in_year(one.year))]
        return {
            (day.day, day.month): day for day in sorted(days) if day.year > self.context.fetched_at.year - 15
        }

    def _is_past(self, written: WrittenDate) -> bool:
        return (written.year or 0, written.month, written.day) <= self.context.fetched_at.timetuple()[:3]

    @cached_property
    def _month_first(self) -> bool:
        """Whether the page's numeric dates put the month first.

        Many sites declare American English by default, so the words count for more than the tag.
        """
        if self.context.timezone and not self.context.timezone.startswith(("America/", "US/")):
            return False
        english, other = (len(words.findall(self.folded)) for words in (ENGLISH, OTHER_TONGUES))
        tagged = self.capture.language in ("", "en", "en-us", "en-ca")
        return tagged and english > other and not DAY_FIRST_ENGLISH.search(f"{self.text} {self.capture.url}")
