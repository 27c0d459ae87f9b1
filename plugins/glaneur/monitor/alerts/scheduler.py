"""Tells whether a scheduler is running, from the rounds that its watch records in our own tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from psycopg.rows import DictRow

from glaneur.messages import Message, joined
from glaneur.store.database import Db, one
from glaneur.store.incidents import STOPPED_SCHEDULER, set_incident
from glaneur.store.scheduler import forget_scheduler, last_round, save_round
from glaneur.store.schedules import set_schedules

SILENCE = timedelta(minutes=15)
"""Three rounds of the watch."""
TAKEN_OVER_AFTER = timedelta(hours=20)


@dataclass(frozen=True)
class Processes:
    """What this machine knows of the Airflow that `glaneur up` started on it."""

    started_at: datetime | None = None
    """None once `glaneur down` has stopped it."""
    dead: Sequence[str] = ()


def record_round(db: Db, channels: Sequence[str]) -> tuple[datetime, datetime] | None:
    """Record that the watch runs. Return the start and end of the break that this ends, if there was one."""
    last = last_round(db)
    gap = (last["seen_at"], last["now"]) if last and last["now"] - last["seen_at"] > SILENCE else None
    save_round(db, channels, after_a_break=gap is not None)
    set_incident(db, STOPPED_SCHEDULER, "airflow", None)
    return gap


def review_scheduler(db: Db, processes: Processes | None) -> None:
    """Open or close the incident of a stopped scheduler."""
    trouble = None
    if processes and processes.dead:
        trouble = Message(
            "processes_stopped",
            "Sites are not being collected, since this has stopped: {names}.",
            names=list(processes.dead),
        )
    elif last := last_round(db):
        down = processes is not None and processes.started_at is None
        seen = max(filter(None, (last["seen_at"], processes and processes.started_at)))
        if not down and last["now"] - seen <= SILENCE:
            # Only the next round, or a look at the processes, shows that one seen dead is back.
            if processes is None:
                return
        elif _taken_over(db, last["seen_at"], timedelta(0) if down else TAKEN_OVER_AFTER):
            with db.transaction():
                forget_scheduler(db)
                set_schedules(db, [])
        else:
            trouble = Message(
                "scheduler_silent", "The scheduler has not run since {moment}.", moment=last["seen_at"]
            )
    advice = Message("start_airflow", "`glaneur up` starts Airflow again.")
    set_incident(db, STOPPED_SCHEDULER, "airflow", joined([trouble, advice]) if trouble else None)


def _taken_over(db: Db, since: datetime, span: timedelta) -> bool:
    """Return whether the user has gone over to `glaneur run`, and so no longer expects a scheduler."""
    query = """
        select max(started_at) - min(started_at) >= %s as yes from runs join sites on name = site
        where scheduler_key is null and kind = 'collect' and not imported and started_at > %s
    """
    return bool(one(db, query, (span, since))["yes"])


def scheduler_state(db: Db) -> DictRow:
    query = """
        select seen_at, channels, case
            when exists (select from incidents where kind = %s and closed_at is null) then 'stopped'
            when seen_at is null then 'unused' else 'running'
        end as state
        from (select) as one_row left join scheduler on true
    """
    return one(db, query, (STOPPED_SCHEDULER,))
