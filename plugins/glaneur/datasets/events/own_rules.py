"""Tells an event's own rules from an office's hours, and from other things that happen each week."""

import re
from collections.abc import Collection
from functools import cache
from typing import Literal

from glaneur.capture.words import fold
from glaneur.datasets.events.context_words import pattern
from glaneur.extract import vocabulary
from glaneur.extract.page_text import PageText, between
from glaneur.extract.recurrence import Rule
from glaneur.extract.vocabulary import any_word

LABEL_LENGTH = 60
LINES_OF_AN_OFFICE = 3
NEAR = 8
LEAD = 200


def _stems(folded: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"[^\W\d]{3,}", folded)}


class Subject:
    """The event that some lines of a page are about."""

    def __init__(self, page: PageText, rows: range, date_rows: Collection[int]) -> None:
        self._page, self._rows, self._date_rows = page, rows, date_rows
        self._title_row = page.heading_row if page.heading_row in rows else rows.start
        self.title = self._line(self._title_row)[:LEAD]
        self._stems = _stems(self.title)
        text = page.folded[page.offset(rows.start) : page.offset(rows.stop)]
        kinds = re.search(f"({any_word('habit.happening')})|{any_word('habit.exhibition')}", self.title)
        self.is_exhibition = not kinds[1] if kinds else bool(pattern("habit.exhibition").search(text))
        self.is_happening = bool(kinds and kinds[1])
        self._is_office = not kinds and any(
            pattern(name).search(self.title) for name in ("habit.office", "habit.building")
        )

    def owns(self, rule: Rule) -> Literal["yes", "no", "maybe"]:
        """Say whether a rule gives this event's days. It does where no word says that it is another's."""
        page, row = self._page, self._page.row(rule.sentence.start)
        is_dated = row in self._date_rows and bool(between(page.dates, rule.sentence.start, rule.end))
        if self._is_of_an_office(rule, row) or (not is_dated and self._is_of_a_price(rule)):
            return "no"
        label = "" if is_dated else self._above(row, 1)
        if self._date_rows and self._names(
            "habit.happening", fold(" ".join([label, *rule.subject, *rule.rest]))
        ):
            return "no" if self.is_exhibition else "maybe"
        if self._strays(rule.subject, after_a_date=is_dated):
            return "maybe"
        # A festival holds many things, so there a weekly one with a name is not the festival.
        may_hold_others = (
            self._date_rows and not self.is_happening and not any(one.is_run for one in rule.slots)
        )
        is_described = rule.slots and self._strays(rule.rest, after_a_date=row != self._title_row)
        if is_described and (may_hold_others or row == self._title_row):
            return "maybe"
        if is_dated or rule.subject:
            return "yes"
        is_label = label.endswith(":") or (may_hold_others and rule.slots and not re.search(r"[\d:]", label))
        is_a_place = pattern("habit.place").match(label) and not label.endswith(":")
        if is_label and not is_a_place and self._strays(_plain().sub("", label).split()):
            return "maybe"
        is_near = row - self._title_row <= NEAR or any(
            row + step in self._date_rows for step in range(-NEAR, NEAR)
        )
        return "yes" if is_near or self.is_exhibition else "maybe"

    def _strays(self, words: list[str], after_a_date: bool = False) -> bool:
        """Return whether words name anything but the event. After its date, they may also name its place."""
        for word in words:
            folded = fold(word)
            if after_a_date and pattern("habit.place").fullmatch(folded):
                break
            kind = "habit.exhibition" if self.is_exhibition else "habit.happening"
            is_own = (
                _stems(folded) <= self._stems or pattern(kind).fullmatch(folded) or folded in _price_words()
            )
            if not is_own and not (after_a_date and word[0].isupper()):
                return True
        return False

    def _is_of_a_price(self, rule: Rule) -> bool:
        """Return whether days with no hours only say when entry is free, or cheaper."""
        span = rule.sentence.start - 20, rule.sentence.stop + 20
        row = self._page.row(rule.start)
        start, end = max(span[0], self._page.offset(row)), min(span[1], self._page.offset(row + 1))
        is_priced = pattern("habit.price").search(self._page.folded, max(start, rule.start - LEAD), end)
        is_bare = bool(rule.slots) and not any(one.times or one.is_run for one in rule.slots)
        return is_bare and bool(is_priced or between(self._page.amounts, start, end))

    def _is_of_an_office(self, rule: Rule, row: int) -> bool:
        page = self._page
        opens = "open" in rule.marks or any(one.is_run for one in rule.slots) or not rule.slots
        dates = between(page.dates, rule.sentence.start, rule.start + 1)
        is_dated = bool(dates) and row in self._date_rows
        start = dates[-1].end if is_dated else page.offset(row)
        lead = page.folded[max(start, rule.start - LEAD) : rule.start] + " " + fold(" ".join(rule.subject))
        above = "" if is_dated else self._above(row, LINES_OF_AN_OFFICE if opens else 1)
        words = pattern("habit.harmless").sub("", f"{above} {lead}")
        if self._names("habit.office", words) or (self._is_office and not self._date_rows):
            return True
        opens = opens or "habit" not in rule.marks or bool(pattern("recurrence.open").search(words))
        return opens and self._names("habit.building", words) and not pattern("habit.exhibition").search(lead)

    def _names(self, name: str, folded: str) -> bool:
        """Return whether a text has a word of a list, other than the title's own."""
        return any(one.removesuffix("s") not in self.title for one in pattern(name).findall(folded))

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


@cache
def _price_words() -> set[str]:
    return {word.rstrip("*") for phrase in vocabulary.words("habit.price") for word in phrase.split()}


@cache
def _plain() -> re.Pattern[str]:
    """Return a pattern for the words of a label that only announces dates or hours."""
    return re.compile(any_word("recurrence.filler", "recurrence.open"))
