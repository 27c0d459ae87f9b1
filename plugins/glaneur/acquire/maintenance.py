"""The hours at which a site must be left alone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from glaneur.errors import ConnectorError
from glaneur.messages import Message

DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
CLOCK = r"([01]?\d|2[0-3]):([0-5]\d)"
WINDOW = re.compile(rf"\s*(?:({'|'.join(DAYS)})[a-z]*\s+)?{CLOCK}\s*[-–]\s*{CLOCK}\s*", re.IGNORECASE)


@dataclass(frozen=True)
class Window:
    """From `start` to the next `end`, every day or on one weekday."""

    weekday: int | None
    start: time
    end: time

    @classmethod
    def parse(cls, text: str) -> "Window":
        if not (match := WINDOW.fullmatch(text)):
            raise ConnectorError(
                Message(
                    "invalid_maintenance",
                    "A maintenance window reads '23:00-01:30' or 'Sun 02:00-06:00', not {given!r}.",
                    given=text,
                )
            )
        day, *numbers = match.groups()
        hour, minute, end_hour, end_minute = map(int, numbers)
        return cls(DAYS.index(day.lower()) if day else None, time(hour, minute), time(end_hour, end_minute))

    def closes_until(self, local: datetime) -> datetime | None:
        for day in (local.date(), local.date() - timedelta(days=1)):
            start = datetime.combine(day, self.start, local.tzinfo)
            end = datetime.combine(day + timedelta(days=self.end <= self.start), self.end, local.tzinfo)
            if self.weekday in (None, day.weekday()) and start <= local < end:
                # On the night that clocks go back, the end may be the second of two such times.
                return end.replace(fold=local.fold).astimezone(UTC)
        return None


def closed_until(windows: Sequence[Window], timezone: str | None, now: datetime) -> datetime | None:
    """Return when the maintenance under way ends, or None if there is none."""
    local = now.astimezone(ZoneInfo(timezone or "UTC"))
    return max(filter(None, (window.closes_until(local) for window in windows)), default=None)
