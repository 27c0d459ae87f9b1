"""Give each date of a page its year, from all that is known, and say when that is a guess."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import NamedTuple

from glaneur.capture.content import Capture
from glaneur.extract import years
from glaneur.extract.dates import WrittenDate
from glaneur.extract.editions import Edition, edition_in, edition_of_address, season_in
from glaneur.extract.past import Past
from glaneur.language import _

ISO_DAY = re.compile(r"(?<!\d)(20\d\d)[-/](\d\d)[-/](\d\d)(?!\d)")
MARKED_DAY = re.compile(r"'(?:start|end)Date': '(20\d\d)-(\d\d)-(\d\d)")
OLDEST_YEAR = 15
"""A date more years ago than this is history, and lends its year to no other."""
LONGEST_TAG = 40


class Day(NamedTuple):
    day: date | None
    doubt: str | None = None


@dataclass
class PageDays:
    capture: Capture
    dates: Sequence[WrittenDate]
    """The page's, but for those about the page itself."""
    dates_in: Callable[[str], list[WrittenDate]]
    by_heading: Sequence[str]
    """The lines around the heading."""
    signature: str
    """The lines with which the site ends each page."""
    posted_on: date | None
    past: Past

    def of(self, written: WrittenDate) -> Day:
        if (whole := self._ranges.get(written)) and not written.year:
            first, doubt = self.of(whole)
            return Day(first and (years.last_day(whole, first) or first), doubt)
        found = self._stated(written) or self._inferred(self._with_weekday(written))
        last = found.day and years.last_day(written, found.day)
        for one, day in ((written, found.day), (written.until, last)):
            if one and day and one.weekday not in (None, day.weekday()):
                return Day(found.day, _("the page gives another weekday for this day"))
        return found

    def _stated(self, written: WrittenDate) -> Day | None:
        if written.year:
            return Day(written.in_year(written.year))
        day = self._full_dates.get((written.day, written.month))
        return Day(day) if day and written.weekday in (None, day.weekday()) else None

    def _inferred(self, written: WrittenDate) -> Day:
        if found := self._told(written):
            return found
        today = self.past.today
        ordered = self._in_order.get((written.start, written.day, written.month))
        listed = years.day_in_listing(written, *self.past.neighbours)
        if day := (
            (ordered if ordered and written.weekday in (None, ordered.weekday()) else None)
            or (listed if all(self.past.neighbours) else None)
            or self._in_a_dated_month(written)
            or years.running_start(written, today)
        ):
            return Day(day)
        guess = years.likeliest_day(written, today, self._named_years)
        if not guess or self._is_sure(written, guess, today):
            return Day(guess)
        if day := listed or self._hinted(written):
            return Day(day)
        return Day(guess, self._why_unsure(written))

    def _told(self, written: WrittenDate) -> Day | None:
        """Return the day by what the page, its past and its site say of the year.

        A site renames itself for each edition, so its name comes after the page's earlier reading.
        """
        today = self.past.today
        if day := self._in_edition(written, self._own_edition):
            return Day(day)
        if known := self.past.day_read(written):
            guessed = known.flagged and not self._is_sure(written, known.day, self.past.first_seen_on)
            return Day(known.day, self._why_unsure(written) if guessed else None)
        if self.posted_on and (day := years.day_after_posting(written, self.posted_on)):
            return Day(day)
        if day := self._in_edition(written, self._address_edition):
            # A blog files January's event under the year in which it was announced.
            following = years.fitting(written, [day.year + 1] if day.month <= 3 else [])
            if following and years.is_near(following[0], today):
                return Day(following[0], self._why_unsure(written))
            return Day(day)
        day = years.day_of_edition(written, self._site_ranges) or self._in_edition(
            written, self._site_edition
        )
        return Day(day) if day else None

    def _in_edition(self, written: WrittenDate, edition: Edition | None) -> date | None:
        day = edition.day(written) if edition else None
        if not edition or not day or edition.is_season:
            return day
        # "Bourges 2028" holds events in 2027, and "Prix 2026" is awarded in 2027.
        too_early = self.posted_on and self.posted_on - day > years.USUAL_NOTICE
        return None if too_early or day - self.past.today >= years.YEAR else day

    def _in_a_dated_month(self, written: WrittenDate) -> date | None:
        year = self._years_of_months.get(written.month)
        return written.in_year(year) if year and written.weekday is None else None

    def _hinted(self, written: WrittenDate) -> date | None:
        """Return the day by signs too weak to overrule a date that is near."""
        today = self.past.today
        for edition in self._passing_editions:
            if (
                day := self._in_edition(written, edition)
            ) and -years.YEAR < day - today < years.LONGEST_NOTICE:
                return day
        if self.past.history.is_news:
            return years.day_after_posting(written, self.past.first_seen_on)
        return None

    def _is_sure(self, written: WrittenDate, day: date, seen_on: date) -> bool:
        if written.weekday is None:
            return years.is_near(day, seen_on) or day == years.running_start(written, seen_on)
        return abs(day - seen_on) <= years.YEAR or day.year in self._named_years

    def _why_unsure(self, written: WrittenDate) -> str:
        if written.weekday is None:
            return _("the page gives no year, and another is nearly as likely")
        return _("the page gives no year, and its weekday fits none that is near")

    def _with_weekday(self, written: WrittenDate) -> WrittenDate:
        if written.weekday is not None:
            return written
        return replace(written, weekday=self._weekdays.get((written.day, written.month)))

    @cached_property
    def _in_order(self) -> dict[tuple[int, int, int], date]:
        """The days of the dates that stand in a programme, by place, day and month."""
        days = {}
        for run in years.programmes(self.dates):
            if len({(one.day, one.month) for one, _ in run}) > 2 and (year := self._first_year(run)):
                for one, passed in run:
                    if day := one.in_year(year + passed):
                        days[one.start, one.day, one.month] = day
        return days

    def _first_year(self, run: list[tuple[WrittenDate, int]]) -> int | None:
        """Return the year in which a programme starts, if its dates agree on one."""
        today, found = self.past.today, set()
        for one, passed in run:
            day, doubt = self._stated(one) or self._told(self._with_weekday(one)) or Day(None)
            if not day and one.weekday is not None:
                day = years.likeliest_day(one, today)
            if day and not doubt:
                found.add(day.year - passed)
        if found:
            return found.pop() if len(found) == 1 and min(found) >= today.year - 2 else None
        whole = replace(run[0][0], until=run[-1][0])
        running, coming = years.running_start(whole, today), years.likeliest_day(whole, today)
        is_near = coming and years.is_near(coming, today)
        # In June, a programme from September to June is the next one.
        if running and not (is_near and not years.running_start(whole, today + years.LATELY)):
            return running.year
        return coming.year if coming and is_near else None

    @cached_property
    def _ranges(self) -> dict[WrittenDate, WrittenDate]:
        return {one.until: one for one in self.dates if one.until}

    @cached_property
    def _own_edition(self) -> Edition | None:
        tags = "\n".join(line for line in self.by_heading if len(line) <= LONGEST_TAG)
        return (
            self._edition_named(
                self.capture.heading if self.capture.heading != self.capture.site_name else ""
            )
            or season_in(tags)
            or season_in(self.capture.url)
        )

    @cached_property
    def _address_edition(self) -> Edition | None:
        return edition_of_address(self.capture.url, self.past.today)

    @cached_property
    def _site_edition(self) -> Edition | None:
        return self._edition_named(self.capture.title) or self._edition_named(self.capture.site_name)

    @cached_property
    def _site_ranges(self) -> list[WrittenDate]:
        return [one for one in self.dates_in(self.signature) if one.until]

    @cached_property
    def _passing_editions(self) -> list[Edition | None]:
        return [season_in(self.capture.whole), self._edition_named(self.capture.footer)]

    def _edition_named(self, name: str) -> Edition | None:
        return edition_in(name, self.past.today)

    @cached_property
    def _named_years(self) -> set[int]:
        return set(map(int, re.findall(r"(?<!\d)20\d\d(?!\d)", f"{self.capture.whole} {self.capture.url}")))

    @cached_property
    def _years_of_months(self) -> dict[int, int]:
        """By month, the year of the page's full dates, such as a festival's, unless they are long past."""
        days = sorted(self._full_dates.values())
        return {
            day.month: day.year for day in days if self.past.today - day < years.YEAR - years.USUAL_NOTICE
        }

    @cached_property
    def _weekdays(self) -> dict[tuple[int, int], int]:
        return {(one.day, one.month): one.weekday for one in reversed(self.dates) if one.weekday is not None}

    @cached_property
    def _full_dates(self) -> dict[tuple[int, int], date]:
        """By day and month, the days given with their year. The text wins over the markup and the address."""
        marked = [*ISO_DAY.findall(self.capture.url), *MARKED_DAY.findall(str(self.capture.structured))]
        hidden = [WrittenDate(0, 0, int(day), int(month), int(year)) for year, month, day in marked]
        shown = [*self.dates_in(self.capture.title), *self.dates, *self._ranges]
        return {
            (day.day, day.month): day
            for dates in (hidden, shown)
            for day in sorted(filter(None, (one.in_year(one.year) for one in dates if one.year)))
            if day.year > self.past.today.year - OLDEST_YEAR
        }
