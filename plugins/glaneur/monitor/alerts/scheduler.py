"""Whether a scheduler is at work, told from the mark that its watch leaves in our own tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from psycopg.rows import DictRow

from glaneur.messages import quote
from glaneur.store.database import Db, one
from glaneur.store.incidents import STOPPED_SCHEDULER, set_incident
from glaneur.store.scheduler import forget_scheduler, last_round, save_round
from glaneur.store.schedules import set_schedules

SILENCE = timedelta(minutes=15)
"""Three turns of the watch."""
TAKEN_OVER_AFTER = timedelta(hours=20)


@dataclass(frozen=True)
class Processes:
    """What this machine knows of the Airflow that `glaneur up` started on it."""

    started_at: datetime | None = None
    """None once `glaneur down` has stopped it."""
    dead: Sequence[str] = ()


def leave_mark(db: Db, channels: Sequence[str]) -> tuple[datetime, datetime] | None:
    """Return the break that this mark ends, if there was one."""
    last = last_round(db)
    gap = (last["seen_at"], last["now"]) if last and last["now"] - last["seen_at"] > SILENCE else None
    save_round(db, channels, after_a_break=gap is not None)
    set_incident(db, STOPPED_SCHEDULER, "airflow", None)
    return gap


def review_scheduler(db: Db, processes: Processes | None) -> None:
    if processes and processes.dead:
        trouble = f"Sites are not being collected, since this has stopped: {', '.join(processes.dead)}."
    elif mark := last_round(db):
        down = processes is not None and processes.started_at is None
        seen = max(filter(None, (mark["seen_at"], processes and processes.started_at)))
        trouble = f"The scheduler has not run since {mark['seen_at']:%Y-%m-%d %H:%M} UTC."
        if not down and mark["now"] - seen <= SILENCE:
            # Only the next mark, or a look at the processes, shows that one seen dead is back.
            if processes is None:
                return
            trouble = ""
        elif _taken_over(db, mark["seen_at"], timedelta(0) if down else TAKEN_OVER_AFTER):
            with db.transaction():
                forget_scheduler(db)
                set_schedules(db, [])
            trouble = ""
    else:
        trouble = ""
    message = f"{trouble} `glaneur up` starts Airflow again."
    set_incident(db, STOPPED_SCHEDULER, "airflow", quote(message) if trouble else None)


def _taken_over(db: Db, since: datetime, span: timedelta) -> bool:
    """Someone who has gone over to `glaneur run` no longer expects a scheduler."""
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
