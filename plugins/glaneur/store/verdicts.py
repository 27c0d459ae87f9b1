"""Accepting and holding runs. Only the run's flag changes, and with it which readings are current."""

from collections.abc import Sequence

from glaneur.store.database import Db, one
from glaneur.store.incidents import set_incident
from glaneur.store.runs import NO_WORKER, Run

HELD = "failed_quality_check"

PENDING_WITH_READINGS = """
    site = %(site)s and verdict = 'pending' and exists (select from readings where run_id = runs.id)
"""


def readings_wait(db: Db, site: str) -> bool:
    return bool(db.execute(f"select from runs where {PENDING_WITH_READINGS}", {"site": site}).rowcount)


def runs_to_judge(run: Run) -> list[int]:
    """Lock this run, and the site's others that stopped before their check. Call it in a transaction."""
    rows = run.db.execute(
        f"""
        with waiting as materialized (
            select id from runs where {PENDING_WITH_READINGS} and id <> %(run)s for no key update skip locked
        )
        select id from waiting as runs where {NO_WORKER}
        """,
        {"site": run.site, "run": run.id},
    )
    return [run.id, *(row["id"] for row in rows)]


def hold(db: Db, site: str, run_ids: Sequence[int], reason: str) -> None:
    db.execute("update runs set verdict = 'held' where id = any(%s)", (list(run_ids),))
    set_incident(db, HELD, site, reason, site=site)


def accept(db: Db, site: str, run_ids: Sequence[int]) -> int:
    """Return how many readings this accepts. Call it in a transaction."""
    params = {"runs": list(run_ids), "site": site}
    db.execute("update runs set verdict = 'accepted' where id = any(%(runs)s)", params)
    db.execute(
        """
        update datasets set revision = revision + 1 where name in (
            select dataset from runs
            where id = any(%(runs)s) and exists (select from readings where run_id = runs.id)
        )
        """,
        params,
    )
    still_held = db.execute(
        """
        select from readings as held join runs on runs.id = held.run_id
        where site = %(site)s and verdict = 'held'
            and not exists (select from readings where document_id = held.document_id and id > held.id)
        limit 1
        """,
        params,
    ).rowcount
    if not still_held:
        set_incident(db, HELD, site, None)
    return int(one(db, "select count(*) from readings where run_id = any(%(runs)s)", params)["count"])


def release(db: Db, site: str) -> list[int]:
    """Accept the site's held runs on a person's word, and return their ids."""
    with db.transaction():
        rows = db.execute(
            "update runs set released_at = now() where site = %s and verdict = 'held' returning id", (site,)
        )
        run_ids = [row["id"] for row in rows]
        accept(db, site, run_ids)
    return run_ids
