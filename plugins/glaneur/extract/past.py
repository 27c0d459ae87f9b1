"""What a document's past says of its dates."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from functools import cached_property
from typing import NamedTuple
from zoneinfo import ZoneInfo

from glaneur.capture.words import squeeze
from glaneur.extract.dates import WrittenDate
from glaneur.extract.quotes import Stated
from glaneur.extract.reading import Context, History, Record, flag
from glaneur.extract.years import LATELY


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
        return _sure_days(self.history.listed_before)[-2:], _sure_days(self.history.listed_after)[:2]

    def running_since(self, last: date, title: str) -> Stated:
        """Return the start of an event that gives only its last day."""
        runs = [one for one in self.history.earlier if (_day(one, "start_date") or date.max) <= last]
        named = [one for one in runs if _is_alike(str(one.fields.get("title") or ""), title)]
        # An exhibition may be extended or renamed. One that ended long ago is another, on the same page.
        same = (
            [one for one in named if _day(one, "end_date") == last]
            or [one for one in named if (_day(one, "end_date") or date.min) >= self.today - LATELY]
            or [one for one in runs if _day(one, "end_date") == last]
        )
        if same and (start := _day(same[0], "start_date")):
            return Stated(
                start.isoformat(), start.isoformat(), "first_seen" if _is_unstated(same[0]) else "earlier"
            )
        start = min(self.today if self.history.earlier else self.first_seen_on, last)
        return Stated(start.isoformat(), start.isoformat(), "first_seen")

    @cached_property
    def _days(self) -> dict[tuple[int, int], set[DayRead]]:
        days = defaultdict(set)
        for record in self.history.earlier:
            flagged = _is_flagged(record)
            for day in filter(None, (_day(record, "start_date"), _day(record, "end_date"))):
                days[day.day, day.month].add(DayRead(day, flagged))
        return dict(days)

    def _local(self, moment: datetime) -> date:
        with suppress(KeyError, ValueError, OSError):
            if self._context.timezone:
                return moment.astimezone(ZoneInfo(self._context.timezone)).date()
        return moment.date()


def _day(record: Record, name: str) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(str(record.fields.get(name)))
    return None


def _sure_days(records: Sequence[Record]) -> list[date]:
    days = (_day(one, "start_date") for one in records if not (_is_flagged(one) or _is_unstated(one)))
    return [day for day in days if day]


def _is_flagged(record: Record) -> bool:
    return any(one.startswith((flag("start_date", ""), flag("end_date", ""))) for one in record.flags)


def _is_unstated(record: Record) -> bool:
    return "start_date" in record.evidence and record.evidence["start_date"]["from"] == "first_seen"


def _is_alike(one: str, other: str) -> bool:
    shorter, longer = sorted((squeeze(one), squeeze(other)), key=len)
    return bool(shorter) and shorter in longer
