"""The sites that the scheduler is expected to run, and when."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from glaneur.store.database import Db


class ExpectedRun(NamedTuple):
    site: str
    cron: str
    timezone: str
    next_run: datetime


def set_schedules(db: Db, expected: Sequence[ExpectedRun]) -> None:
    """Keep exactly these sites. One that is new, or on a new schedule, owes no earlier run."""
    columns = {name: [getattr(run, name) for run in expected] for name in ExpectedRun._fields}
    db.execute("delete from schedules where site <> all(%(site)s)", columns)
    db.execute(
        """
        insert into schedules as old (site, cron, timezone, next_run)
        select * from unnest(
            %(site)s::text[], %(cron)s::text[], %(timezone)s::text[], %(next_run)s::timestamptz[]
        )
        on conflict (site) do update set
            cron = excluded.cron, timezone = excluded.timezone, next_run = excluded.next_run,
            since = case when (old.cron, old.timezone) = (excluded.cron, excluded.timezone)
                then old.since else now() end
        where old.next_run <> excluded.next_run or old.cron <> excluded.cron
        """,
        columns,
    )


def restart_schedule(db: Db, site: str) -> None:
    """Expect the site's runs only from now on. Those skipped while paused or frozen were not missed."""
    db.execute("update schedules set since = now() where site = %s", (site,))
