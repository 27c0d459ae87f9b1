"""Finds runs that are late or never started. Airflow reports no deadline for a run that it did not create."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from pathlib import Path

from psycopg.rows import DictRow

from glaneur.acquire.connector import Connector
from glaneur.acquire.discovery import site_names
from glaneur.acquire.maintenance import closed_until
from glaneur.messages import Message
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


def note_schedules(db: Db, connectors: Mapping[str, Connector | None]) -> None:
    """Record the sites that the scheduler has from now on, and the next run of each."""
    now = one(db, "select now()")["now"]
    schedules = {site: Schedule.of(site, connector) for site, connector in connectors.items()}
    set_schedules(db, [ExpectedRun(site, *when, when.next_after(now)) for site, when in schedules.items()])


def review_folder(db: Db, folder: Path) -> None:
    """Report a scheduler that finds no connector, as when a volume is not mounted. It expects no run."""
    query = "select count(*) from sites where not imported and paused_at is null"
    known = 0 if site_names(folder) else one(db, query)["count"]
    message = Message(
        "no_connectors",
        "Airflow finds no connector in {folder}, so none of the {count} known sites is collected. "
        "Check GLANEUR_CONNECTORS. If you have retired them all, say so with `glaneur pause SITE`.",
        folder=folder,
        count=known,
    )
    set_incident(db, MISSED_RUN, "all sites", message if known else None)


def review_missed_runs(db: Db, connectors: Mapping[str, Connector | None], deadline: timedelta) -> None:
    """Open an incident for each site that is late. It closes when the site's next run ends."""
    for seen in db.execute(LAST_STARTS, (MISSED_RUN, list(connectors))).fetchall():
        site = seen["name"]
        if not seen["reported"] and (message := _why_late(site, connectors[site], seen, deadline)):
            set_incident(db, MISSED_RUN, site, message, site=site)


def time_allowed(connector: Connector | None, due: datetime, deadline: timedelta) -> datetime:
    """Return when a run must have ended. One that falls in a maintenance window waits for its end."""
    reopens = closed_until(connector.maintenance, connector.timezone, due) if connector else None
    return (reopens or due) + deadline


def _why_late(site: str, connector: Connector | None, seen: DictRow, deadline: timedelta) -> Message | None:
    last, now, schedule = seen["started_at"], seen["now"], Schedule.of(site, connector)
    if seen["scheduler_since"] is None:
        if last is None or seen["status"] == "running" or now - last < UNSCHEDULED_SILENCE:
            return None
        if connector and connector.schedule and now - schedule.next_after(last) < UNSCHEDULED_SILENCE:
            return None
        return Message(
            "not_run_since",
            "It has not run since {moment}. `glaneur up` has Airflow run it each night.",
            moment=last,
        )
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
    return Message(
        "run_not_started",
        "The run that was due at {moment} has not started. Its DAG may be paused, "
        "or Airflow stopped or too busy. Run `glaneur doctor`, and `glaneur run {site}` to collect it now.",
        moment=due,
        site=site,
    )


def overdue(site: str, deadline: datetime) -> Message:
    return Message(
        "run_overdue",
        "Its run had not ended by its deadline, {moment}. `glaneur status {site}` shows how far it has got.",
        moment=deadline,
        site=site,
    )
