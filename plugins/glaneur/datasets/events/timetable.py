"""An event's rules taken together: the days on which it is on, and their times."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta

from glaneur.datasets.events import open_days
from glaneur.extract.page_text import PageText
from glaneur.extract.recurrence import Rule, Slot
from glaneur.extract.times import WrittenTime

LONGEST_QUOTE = 400
Key = tuple[int, int | None]
"""A day of the week, and which of them in a month, if not all."""


class Timetable:
    def __init__(self, page: PageText, rules: Sequence[Rule]) -> None:
        self.page, self.rules = page, rules
        self.marks = {mark for rule in rules for mark in rule.marks}
        self.slots = [slot for rule in rules for slot in rule.slots]
        self.months = [one for rule in rules for one in rule.months]
        self.dates = [one for rule in rules for one in rule.dates]
        self.closed = [slot for rule in rules for slot in rule.closed]
        self.closed_dates = [one for rule in rules for one in rule.closed_dates]
        self.closed_months = {month for rule in rules for month in rule.closed_months}
        named = [month for one in self.months for month in one.numbers]
        self.closed_months |= set(range(1, 13)) - set(named) if named else set()
        self.by_day: dict[Key, Slot] = {}
        for slot in self.slots:
            for key in _keys(slot):
                self._add(key, slot)
        weekly = {day for day, nth in self.by_day if nth is None}
        seasons = {one.numbers for one in self.months if len(one.numbers) > 1}
        periods = {(one.day, one.month) for one in self.dates if one.until}
        if any(nth and day in weekly for day, nth in self.by_day) or len(seasons) > 1 or len(periods) > 1:
            self.marks.add("unclear")

    def _add(self, key: Key, slot: Slot) -> None:
        known = self.by_day.get(key)
        if known and known.times and slot.times and _clocks(known) != _clocks(slot):
            # In "tous les jours à 20h, le dimanche à 16h" the narrower one holds.
            if not known.is_run or len(slot.weekdays) >= len(known.weekdays):
                self.marks.add("unclear")
        elif known and not slot.times:
            return
        self.by_day[key] = slot

    @property
    def quote(self) -> str:
        first = next((rule for rule in self.rules if rule.slots), self.rules[0])
        start, end = self.rules[0].start, self.rules[-1].end
        start, end = (start, end) if end - start <= LONGEST_QUOTE else (first.start, first.end)
        # A rule's first token may follow the "du" or "les" that belongs to it.
        lead = self.page.text[max(start - 4, 0) : start].split("\n")[-1]
        article = lead.lstrip() if lead[:1] == " " or start - len(lead) == self._line_start(start) else ""
        return self.page.text[start - len(article) : min(end, start + LONGEST_QUOTE)]

    def _line_start(self, offset: int) -> int:
        return self.page.offset(self.page.row(offset))

    def days(self, first: date, last: date) -> list[tuple[date, list[WrittenTime]]]:
        """Return the days on which it is on, with their times. A fortnight is counted from `first`."""
        weeks = 2 if "fortnightly" in self.marks else 1
        found = {
            day: slot.times
            for (weekday, nth), slot in self.by_day.items()
            for day in Slot((weekday,), (nth,) if nth else ()).days(first, last, weeks)
        }
        off = {
            day
            for weekday, nth in {key for slot in self.closed for key in _keys(slot)}
            for day in Slot((weekday,), (nth,) if nth else ()).days(first, last)
        }
        for start, end in self._closures(first, last):
            off |= {start + timedelta(days=step) for step in range((end - start).days + 1)}
        zone = self.page.context.timezone if "not_holidays" in self.marks else None
        return [
            (day, found[day])
            for day in sorted(found.keys() - off)
            if day.month not in self.closed_months and not (zone and open_days.is_holiday(day, zone))
        ]

    def opening_hours(self, first: date, last: date, usual: str) -> str:
        """Return it in OpenStreetMap's syntax. `usual` are the hours of the days that give none."""
        hours = {key: _spans(slot) or usual for key, slot in self.by_day.items()}
        hours = hours or {(day, None): usual for day in range(7)}
        off = sorted({key for slot in self.closed for key in _keys(slot)}, key=str)
        rules = open_days.weekly(
            {day: one for (day, nth), one in hours.items() if not nth and (day, None) not in off}
        )
        rules += [
            f"{open_days.WEEKDAYS[day]}[{nth}] {one}".strip() for (day, nth), one in hours.items() if nth
        ]
        if not rules:
            return ""
        if "holidays" in self.marks and "not_holidays" not in self.marks:
            rules.append(f"PH {hours.get((6, None), usual)}".strip())
        rules += [f"{open_days.WEEKDAYS[day]}[{nth}] off" for day, nth in off if nth]
        rules += [open_days.months_off(self.closed_months)] if self.closed_months else []
        rules += [open_days.days_off(*ends) for ends in sorted(set(self._closures(first, last)))]
        rules += [
            rule for mark, rule in (("not_holidays", "PH off"), ("term", "SH off")) if mark in self.marks
        ]
        return "; ".join(rules)

    def _closures(self, first: date, last: date) -> Iterator[tuple[date, date]]:
        """Yield the excepted periods that fall between two days. One with no year holds in each."""
        for one in self.closed_dates:
            until = one.until or one
            wraps = (until.month, until.day) < (one.month, one.day)
            for year in [one.year] if one.year else range(first.year - 1, min(last.year, first.year + 6) + 1):
                with suppress(ValueError):
                    start = date(year, one.month, one.day)
                    end = date(until.year or year + wraps, until.month, until.day)
                    if start <= min(end, last) and end >= first and one.weekday in (None, start.weekday()):
                        yield max(start, first), min(end, last)


def _keys(slot: Slot) -> list[Key]:
    return [(day, nth) for day in slot.weekdays for nth in slot.nth or (None,)]


def _clocks(slot: Slot) -> set[object]:
    return {one.at for one in slot.times}


def _spans(slot: Slot) -> str:
    return ",".join(
        f"{one.at:%H:%M}-{one.until:%H:%M}" if one.until else f"{one.at:%H:%M}+" for one in slot.times
    )
