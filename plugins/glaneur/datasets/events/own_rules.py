"""Tells an event's own rules from an office's hours, and from other things that happen each week."""

import re
from collections.abc import Collection
from functools import cache
from typing import Literal

from glaneur.capture.words import fold
from glaneur.extract.page_text import PageText, between
from glaneur.extract.recurrence import Rule
from glaneur.extract.vocabulary import any_word

LABEL_LENGTH = 60
LINES_OF_AN_OFFICE = 3
NEAR = 8
LEAD = 200


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(any_word(name))


def _stems(folded: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"[^\W\d]{4,}", folded)}


class Subject:
    """The event that some lines of a page are about."""

    def __init__(self, page: PageText, rows: range, date_rows: Collection[int]) -> None:
        self._page, self._rows, self._date_rows = page, rows, date_rows
        self._title_row = page.heading_row if page.heading_row in rows else rows.start
        self.title = self._line(self._title_row)[:LEAD]
        self._stems = _stems(self.title)
        text = page.folded[page.offset(rows.start) : page.offset(rows.stop)]
        kinds = re.search(f"({any_word('habit.happening')})|{any_word('habit.exhibition')}", self.title)
        self.is_exhibition = not kinds[1] if kinds else bool(_pattern("habit.exhibition").search(text))
        self._is_office = not kinds and any(
            _pattern(name).search(self.title) for name in ("habit.office", "habit.building")
        )

    def owns(self, rule: Rule) -> Literal["yes", "no", "maybe"]:
        """Say whether a rule gives this event's days."""
        page, row = self._page, self._page.row(rule.sentence.start)
        if self._is_of_an_office(rule, row):
            return "no"
        label = self._above(row, 1)
        led = " ".join(rule.subject)
        dated = row in self._date_rows and bool(between(page.dates, rule.sentence.start, rule.end))
        if self._date_rows:
            after = page.folded[rule.start : min(rule.sentence.stop, rule.start + LEAD)]
            if self._names("habit.happening", led if dated else f"{label} {led} {after}"):
                return "no" if self.is_exhibition else "maybe"
        elif _pattern("habit.happening").search(led) and row - self._title_row <= NEAR:
            return "yes"
        is_named = self._stems & _stems(led) or (
            self.is_exhibition and _pattern("habit.exhibition").search(led)
        )
        if dated or is_named or row == self._title_row:
            return "yes"
        near = (
            any(row + step in self._date_rows for step in range(-NEAR, NEAR)) or row - self._title_row <= NEAR
        )
        titled = label.endswith(":") and not self._stems & _stems(label) and not _is_plain(label)
        return "yes" if not led and not titled and (near or self.is_exhibition) else "maybe"

    def _is_of_an_office(self, rule: Rule, row: int) -> bool:
        page = self._page
        opens = "open" in rule.marks or any(one.is_run for one in rule.slots) or not rule.slots
        dates = between(page.dates, rule.sentence.start, rule.start + 1)
        is_dated = bool(dates) and row in self._date_rows
        start = dates[-1].end if is_dated else page.offset(row)
        lead = page.folded[max(start, rule.start - LEAD) : rule.start] + " " + " ".join(rule.subject)
        above = "" if is_dated else self._above(row, LINES_OF_AN_OFFICE if opens else 1)
        words = _pattern("habit.harmless").sub("", f"{above} {lead}")
        if self._names("habit.office", words) or (self._is_office and not self._date_rows):
            return True
        opens = opens or bool(_pattern("recurrence.open").search(words))
        return (
            opens and self._names("habit.building", words) and not _pattern("habit.exhibition").search(lead)
        )

    def _names(self, name: str, folded: str) -> bool:
        """Return whether a text has a word of a list, other than the title's own."""
        return any(one.removesuffix("s") not in self.title for one in _pattern(name).findall(folded))

    def _above(self, row: int, most: int) -> str:
        """Return the short lines that may be a line's label, up to the title or the event's date."""
        found: list[str] = []
        for above in range(row - 1, max(row - 1 - most, self._rows.start - 1), -1):
            if above == self._title_row or above in self._date_rows:
                break
            if len(self._page.lines[above]) > LABEL_LENGTH and not self._page.lines[above].endswith(":"):
                break
            found.insert(0, self._line(above)[-LEAD:])
        return " ".join(found)

    def _line(self, row: int) -> str:
        return fold(self._page.lines[row])


def _is_plain(label: str) -> bool:
    """Return whether a label only announces dates or hours."""
    rest = _pattern("recurrence.filler").sub("", _pattern("recurrence.open").sub("", label))
    return not re.search(r"\w", rest)
