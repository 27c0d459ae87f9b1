"""What a document's past says of its dates."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from functools import cached_property
from typing import NamedTuple
from zoneinfo import ZoneInfo

from glaneur.capture.words import is_same_name
from glaneur.extract.dates import WrittenDate
from glaneur.extract.quotes import Stated
from glaneur.extract.reading import Context, History, Record
from glaneur.extract.years import LATELY

FIRST, LAST = 0, 1


class DayRead(NamedTuple):
    day: date
    flagged: bool


class Past:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.today = self._local(context.fetched_at)
        self.first_seen_on = min(self._local(context.first_seen_at or context.fetched_at), self.today)

    @cached_property
    def history(self) -> History:
        return self._context.history()

    def day_read(self, written: WrittenDate) -> DayRead | None:
        """Return the day that the earlier reading took this date for, unless the weekday has changed."""
        days = self._days.get((written.day, written.month), set())
        return max((one for one in days if written.weekday in (None, one.day.weekday())), default=None)

    @cached_property
    def neighbours(self) -> tuple[list[date], list[date]]:
        """The sure days of the documents listed just before this one, and just after."""
        return self._sure_days(self.history.listed_before)[-2:], self._sure_days(self.history.listed_after)[
            :2
        ]

    def running_since(self, last: date, title: str) -> Stated:
        """Return the start of an event that gives only its last day."""
        runs = [one for one in self.history.earlier if (self._day(one, FIRST) or date.max) <= last]
        named = [
            one for one in runs if (name := one.fields.get("title")) and title and is_same_name(name, title)
        ]
        # An exhibition may be extended or renamed. One that ended long ago is another, on the same page.
        same = (
            [one for one in named if self._day(one, LAST) == last]
            or [one for one in named if (self._day(one, LAST) or date.min) >= self.today - LATELY]
            or [one for one in runs if self._day(one, LAST) == last]
        )
        if same and (start := self._day(same[0], FIRST)):
            return Stated(
                start.isoformat(),
                start.isoformat(),
                "first_seen" if self._is_unstated(same[0]) else "earlier",
            )
        start = min(self.today if self.history.earlier else self.first_seen_on, last)
        return Stated(start.isoformat(), start.isoformat(), "first_seen")

    @cached_property
    def _days(self) -> dict[tuple[int, int], set[DayRead]]:
        days = defaultdict(set)
        for record in self.history.earlier:
            flagged = self._is_flagged(record)
            for day in filter(None, (self._day(record, FIRST), self._day(record, LAST))):
                days[day.day, day.month].add(DayRead(day, flagged))
        return dict(days)

    def _day(self, record: Record, end: int) -> date | None:
        with suppress(ValueError):
            return date.fromisoformat(str(record.fields.get(self.history.period[end])))
        return None

    def _sure_days(self, records: Sequence[Record]) -> list[date]:
        sure = (one for one in records if not (self._is_flagged(one) or self._is_unstated(one)))
        return [day for one in sure if (day := self._day(one, FIRST))]

    def _is_flagged(self, record: Record) -> bool:
        return any(one.partition(":")[0] in self.history.period for one in record.flags)

    def _is_unstated(self, record: Record) -> bool:
        evidence = record.evidence.get(self.history.period[FIRST])
        return evidence is not None and evidence["from"] == "first_seen"

    def _local(self, moment: datetime) -> date:
        with suppress(KeyError, ValueError, OSError):
            if self._context.timezone:
                return moment.astimezone(ZoneInfo(self._context.timezone)).date()
        return moment.date()
