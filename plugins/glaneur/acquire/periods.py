"""Tells a run for the present from one for days gone by."""

from datetime import UTC, date, datetime
from typing import Literal, NamedTuple

from glaneur.acquire.connector import Connector
from glaneur.acquire.intervals import Interval, as_windows, day_before, midnight
from glaneur.errors import InputError

EARLIEST = date(1990, 1, 1)


class Period(NamedTuple):
    kind: Literal["collect", "backfill"]
    interval: Interval


def scheduled(
    by_date: bool, run_type: str, interval: Interval, started: datetime, next_due: datetime
) -> Period | None:
    """Return what the scheduler's run stands for, if anything. The next interval ends at `next_due`."""
    if run_type == "backfill":
        return Period("backfill", interval) if by_date else None
    # An old run that was cleared, or one triggered for an old date.
    if next_due <= started:
        return Period("backfill", interval) if by_date else Period("collect", day_before(started))
    if run_type == "manual":
        return Period("collect", Interval(min(interval.start, day_before(started).start), started))
    return Period("collect", interval)


class Days(NamedTuple):
    """From `since`, up to but not including `before`, or else up to now."""

    since: date
    before: date | None = None

    def periods(self, site: str, connector: Connector) -> list[Period]:
        """Return a period for each month, so that each is checked and kept before the next is begun."""
        now, zone = datetime.now(UTC), connector.zone
        today = now.astimezone(zone).date()
        if not connector.by_date:
            raise InputError(f"{site} shows only its present state, so it cannot be asked for past days.")
        if not EARLIEST <= self.since <= today:
            raise InputError(f"--since must be a day from {EARLIEST} to {today}, not {self.since}.")
        if self.before and self.before <= self.since:
            raise InputError("--before must be later than --since. Its own day is not collected.")
        end = midnight(self.before, zone) if self.before and self.before <= today else now
        windows = as_windows([Interval(midnight(self.since, zone), end)], zone)
        return [Period("backfill", window) for window in windows]
