"""A capture's text, with all that code can find in it and where."""

import re
from collections import Counter
from datetime import date
from functools import cached_property

from glaneur.capture.content import Capture
from glaneur.capture.words import locate
from glaneur.extract.amounts import Amount, find_amounts
from glaneur.extract.date_order import puts_month_first
from glaneur.extract.date_patterns import ARTICLE, CLOCK
from glaneur.extract.dates import WrittenDate, find_dates
from glaneur.extract.lines import Lines, Placed, between
from glaneur.extract.orders import without_orders
from glaneur.extract.page_days import PageDays
from glaneur.extract.past import Past
from glaneur.extract.quotes import Stated, nearest
from glaneur.extract.reading import Context
from glaneur.extract.stamps import is_stamp, posting_day
from glaneur.extract.times import WrittenTime, find_times
from glaneur.extract.vocabulary import LANGUAGES, any_word

__all__ = ["PageText", "Placed", "between"]

CLOCK_IN_A_RANGE = re.compile(rf"\b{CLOCK}")
LEAD = rf"(?:\W|{ARTICLE}){{0,6}}$"
AN_END = re.compile(any_word("written_date.ends") + LEAD)
A_START = re.compile(any_word("written_date.starts") + LEAD)


class PageText(Lines):
    def __init__(self, capture: Capture, context: Context) -> None:
        self.capture, self.context = capture, context
        self._legible = without_orders(capture.body or capture.text)
        super().__init__(capture.body or capture.text, self._legible)
        self.repeats = Counter(self.folded.split("\n"))
        self.heading_row = self.lines.index(capture.heading) if capture.heading in self.lines else 0
        self._whole = self
        self._located: dict[str, str | None] = {}

    def excerpt(self, quote: str) -> "PageText":
        """Return a quote as a page of its own, to be read by the same rules and with this page's years."""
        part = PageText(self.capture.model_copy(update={"body": quote, "text": ""}), self.context)
        part._whole = self._whole
        return part

    def locate(self, quote: str) -> str | None:
        """Return the spelling of a quote anywhere in the page, its title or its footer."""
        if quote not in self._located:
            self._located[quote] = locate(nearest(quote, self.capture.whole), self.capture.whole)
        return self._located[quote]

    def dates_in(self, text: str) -> list[WrittenDate]:
        return find_dates(text, self.capture.language, self._whole._month_first)

    @cached_property
    def language(self) -> str:
        """The language of its commonest words, since many sites declare English by default."""
        start, tagged = self.folded[:2000], self.capture.language[:2]
        counts = {one: len(re.findall(any_word("prose.common", language=one), start)) for one in LANGUAGES}
        return max(LANGUAGES, key=lambda one: counts[one] + 2 * (one == tagged))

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
        """Return whether a date is about the page itself: when it was posted or revised."""
        return is_stamp(self, written, self._past.today)

    @cached_property
    def posted_on(self) -> date | None:
        return posting_day(self, filter(self.is_stamp, self.dates), self.capture)

    def day(self, written: WrittenDate) -> date | None:
        """Return the day meant. Where no year is written, all that is known gives one."""
        return self._whole._days.of(written).day

    def year_doubt(self, written: WrittenDate) -> str | None:
        """Return why `day` may be wrong, if it may."""
        return self._whole._days.of(written).doubt

    def is_last_day(self, written: WrittenDate) -> bool:
        """Return whether a date is introduced as an end, with no start before it."""
        if written.until or not AN_END.search(self.before(written.start)):
            return False
        nearby = between(self.dates, self.offset(self.row(written.start) - 3), written.start)
        return not any(A_START.search(self.before(one.start)) and not one.until for one in nearby[-3:])

    def running_since(self, last: date, title: str = "") -> Stated:
        """Return the start of an event that gives only its last day: as read before, or when first seen.

        `title` tells it from the document's other events. It is the heading by default.
        """
        return self._whole._past.running_since(last, title or self.capture.heading)

    @cached_property
    def _past(self) -> Past:
        return Past(self.context)

    @cached_property
    def _days(self) -> PageDays:
        last_line = self.lines[-1] if len(self.lines) > self.heading_row + 3 else ""
        return PageDays(
            self.capture,
            [one for one in self.dates if not self.is_stamp(one)],
            self.dates_in,
            by_heading=self.lines[max(self.heading_row - 3, 0) : self.heading_row + 4],
            signature=f"{last_line}\n{self.capture.footer}",
            posted_on=self.posted_on,
            past=self._past,
        )

    @cached_property
    def _month_first(self) -> bool:
        return puts_month_first(self.capture, self.folded, self.context.timezone)
