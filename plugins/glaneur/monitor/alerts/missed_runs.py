"""Runs expected against runs seen. A run that was never created misses no deadline, and calls nobody."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from pathlib import Path

from psycopg.rows import DictRow

from glaneur.acquire.connector import Connector
from glaneur.acquire.discovery import site_names
from glaneur.acquire.maintenance import closed_until
from glaneur.messages import quote
from glaneur.monitor.schedule import Schedule
from glaneur.store.database import Db, one
from glaneur.store.incidents import MISSED_RUN, set_incident
from glaneur.store.schedules import ExpectedRun, set_schedules

UNSCHEDULED_SILENCE = timedelta(hours=36)
"""With no scheduler, only the user knows when `glaneur run` is called. Once a day is assumed."""

LAST_STARTS = """
    select wanted.name, run.started_at, run.status, run.scheduler_key, frozen_version, now(),
        schedules.since as expected_since, (select since from scheduler) as scheduler_since,
        exists (
            select from incidents where (kind, subject) = (%s, wanted.name) and closed_at is null
        ) as reported
    from unnest(%s::text[]) as wanted (name)
    left join sites using (name)
    left join schedules on schedules.site = wanted.name
    left join lateral (
        select * from runs where site = wanted.name and kind = 'collect' and (
            status = 'running' or exists (select from steps where run_id = runs.id and name = 'list')
        )
        order by id desc limit 1
    ) as run on true
"""


def expect(db: Db, connectors: Mapping[str, Connector | None]) -> None:
    """Note the sites that the scheduler has from now on, so that a new or resumed one owes no earlier run."""
    now = one(db, "select now()")["now"]
    schedules = {site: Schedule.of(site, connector) for site, connector in connectors.items()}
    set_schedules(db, [ExpectedRun(site, *when, when.next_after(now)) for site, when in schedules.items()])


def review_folder(db: Db, folder: Path) -> None:
    """A scheduler that has lost its connectors, as with a volume that is not mounted, expects no run."""
    query = "select count(*) from sites where not imported and paused_at is null"
    known = 0 if site_names(folder) else one(db, query)["count"]
    message = (
        f"Airflow finds no connector in {folder}, so none of the {known} known sites is collected. "
        "Check GLANEUR_CONNECTORS. If you have retired them all, say so with `glaneur pause SITE`."
    )
    set_incident(db, MISSED_RUN, "all sites", quote(message) if known else None)


def review_missed_runs(db: Db, connectors: Mapping[str, Connector | None], deadline: timedelta) -> None:
    """Each incident closes when the site's next run ends."""
    for seen in db.execute(LAST_STARTS, (MISSED_RUN, list(connectors))).fetchall():
        site = seen["name"]
        if not seen["reported"] and (message := _miss(site, connectors[site], seen, deadline)):
            set_incident(db, MISSED_RUN, site, quote(message), site=site)


def time_allowed(connector: Connector | None, due: datetime, deadline: timedelta) -> datetime:
    """A run that falls in the site's maintenance window waits for its end."""
    reopens = closed_until(connector.maintenance, connector.timezone, due) if connector else None
    return (reopens or due) + deadline


def _miss(site: str, connector: Connector | None, seen: DictRow, deadline: timedelta) -> str | None:
    last, now, schedule = seen["started_at"], seen["now"], Schedule.of(site, connector)
    if seen["scheduler_since"] is None:
        if last is None or seen["status"] == "running" or now - last < UNSCHEDULED_SILENCE:
            return None
        if connector and connector.schedule and now - schedule.next_after(last) < UNSCHEDULED_SILENCE:
            return None
        return f"It has not run since {last:%Y-%m-%d %H:%M} UTC. `glaneur up` has Airflow run it each night."
    # After a break, the scheduler is given the time to catch up.
    if seen["expected_since"] is None or now - seen["scheduler_since"] < deadline:
        return None
    if seen["status"] == "running":
        late = seen["scheduler_key"] and time_allowed(connector, last, deadline) < now
        return overdue(site, last + deadline) if late else None
    # A frozen site has its own alert, and skips runs on purpose.
    if seen["frozen_version"] is not None:
        return None
    due = schedule.next_after(max(filter(None, (last, seen["expected_since"]))))
    if time_allowed(connector, due, deadline) >= now:
        return None
    return (
        f"The run that was due at {due:%Y-%m-%d %H:%M} UTC has not started. Its DAG may be paused, "
        f"or Airflow stopped or too busy. Run `glaneur doctor`, and `glaneur run {site}` to collect it now."
    )


def overdue(site: str, deadline: datetime) -> str:
    return (
        f"Its run had not ended by its deadline, {deadline:%Y-%m-%d %H:%M} UTC. "
        f"`glaneur status {site}` shows how far it has got."
    )
