"""The few values by which a file's rows and a site's documents are compared."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from glaneur.acquire.listed import Entry
from glaneur.capture.words import fold, squeeze
from glaneur.datasets.events.formats.statuses import TICKED, without_tags
from glaneur.datasets.events.like_titles import are_alike
from glaneur.extract.reading import Fields
from glaneur.store.entries import KnownEntry

OUTLINED = ("title", "start_date", "start_time", "end_date", "end_time", "venue", "city", "status")
SHORT = timedelta(days=7)
DAWN = "07:00"
MOST_PAIRS = 40_000
"""Past this many comparisons, titles must be equal."""


def plain_title(title: str) -> str:
    """Return a title's folded words, less any tag such as "ANNULÉ"."""
    return " ".join(re.findall(r"\w+", fold(without_tags(title)))) or title


@dataclass(frozen=True)
class Outline:
    title: str
    days: tuple[date, ...]
    """Those on which a sitting starts, in order."""
    last: date
    hour: str
    venue: str
    town: str
    postponed: bool
    is_notice: bool
    """Whether all its sittings are cancelled, postponed or sold out."""
    starts: frozenset[tuple[date, str]]
    ends_at_night: bool

    @classmethod
    def of(cls, records: Sequence[Fields]) -> "Outline | None":
        if not records:
            return None
        first = min(records, key=lambda one: (one["start_date"], one["start_time"] or ""))
        return cls(
            plain_title(first["title"]),
            tuple(sorted({date.fromisoformat(one["start_date"]) for one in records})),
            date.fromisoformat(max(one["end_date"] or one["start_date"] for one in records)),
            first["start_time"] or "",
            squeeze(first["venue"] or ""),
            squeeze(first["city"] or ""),
            any(one["status"] == "postponed" for one in records),
            all(one["status"] in TICKED for one in records),
            frozenset((date.fromisoformat(one["start_date"]), one["start_time"] or "") for one in records),
            (first["end_time"] or DAWN) < DAWN,
        )

    @property
    def first(self) -> date:
        return self.days[0]

    @property
    def is_short(self) -> bool:
        """Whether it is no exhibition or series, which the files of several months may all hold."""
        return self.last - self.first < SHORT

    def next_day(self, today: date) -> date:
        return next((day for day in self.days if day >= today), today)

    def shares_a_day(self, other: "Outline") -> bool:
        return self.last == other.last or not set(self.days).isdisjoint(other.days)

    def is_within(self, other: "Outline", today: date) -> bool:
        """Return whether it lies within the other's dates, and lacks some of what is still to come."""
        if self.first < other.first or self.last > other.last or other.last < today:
            return False
        if self.starts < other.starts and any(day >= today for day, _ in other.starts - self.starts):
            return True
        if len(other.days) > 1:
            return any(day >= today for day in set(other.days) - set(self.days))
        last = other.last - timedelta(days=other.ends_at_night)
        return self.first > max(other.first, today) or self.last < last

    def has_title_like(self, other: "Outline") -> bool:
        return are_alike(self.title, other.title)

    def differences(self, other: "Outline") -> int:
        """Count those of title, hour and place that differ. An unknown value differs from none."""

        def differ(one: str, another: str) -> bool:
            return one not in another and another not in one

        elsewhere = differ(self.venue, other.venue) or differ(self.town, other.town)
        return (self.title != other.title) + differ(self.hour, other.hour) + elsewhere


@dataclass(eq=False)
class Row:
    """A row of the new file, or a series of its calendar."""

    entry: Entry
    line: int
    own_id: str
    """The id that the file gives to it and to no other, if any."""
    withheld: bool
    withheld_title: str
    outline: Outline | None = None
    """None if it has no date, as a draft may not."""


@dataclass(eq=False)
class Known:
    """A document that an earlier import left."""

    entry: KnownEntry
    outline: Outline | None
    """None if it has never had a record."""

    def may_move(self, today: date) -> bool:
        """Return whether it has not taken place."""
        return not self.outline or self.outline.last >= today or self.outline.postponed
