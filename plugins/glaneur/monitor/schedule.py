"""When a site is collected. The DAG factory and the search for missed runs both ask here."""

from datetime import UTC, datetime
from typing import NamedTuple
from zlib import crc32
from zoneinfo import ZoneInfo

from glaneur.acquire.connector import Connector

NIGHT_MINUTES = 5 * 60


class Schedule(NamedTuple):
    cron: str
    timezone: str

    @classmethod
    def of(cls, site: str, connector: Connector | None) -> "Schedule":
        """Return the site's schedule. One whose connector does not load is still run at night."""
        cron, timezone = (connector.schedule, connector.timezone) if connector else (None, None)
        return cls(cron or night_schedule(site), timezone or "UTC")

    def next_after(self, moment: datetime) -> datetime:
        from croniter import croniter

        # By the wall clock, as Airflow does: the night on which an hour comes twice has one run.
        local = moment.astimezone(ZoneInfo(self.timezone))
        wall: datetime = croniter(self.cron, local.replace(tzinfo=None)).get_next(datetime)
        return wall.replace(tzinfo=local.tzinfo, fold=local.fold).astimezone(UTC)


def night_schedule(site: str) -> str:
    """Give each site its own lasting minute between midnight and five."""
    hour, minute = divmod(crc32(site.encode()) % NIGHT_MINUTES, 60)
    return f"{minute} {hour} * * *"
