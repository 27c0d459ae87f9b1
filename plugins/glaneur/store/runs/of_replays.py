"""The runs of a replay: one for each site, and another for what it reads of a held site."""

from typing import Literal

from psycopg.rows import DictRow
from psycopg.types.json import Jsonb

from glaneur.store.database import Db
from glaneur.store.runs import COUNTERS, Run


def run_of(db: Db, replay: int, site: str, vets: bool = False) -> Run:
    """Return the replay's run of that site, adding it on first need."""
    params = {"replay": replay, "site": site, "vets": vets, "counters": Jsonb(dict.fromkeys(COUNTERS, 0))}
    query = "select id from runs where (replay_id, site, vets) = (%(replay)s, %(site)s, %(vets)s)"
    while not (row := db.execute(query, params).fetchone()):
        db.execute(
            """
            insert into runs (site, kind, replay_id, vets, interval_start, interval_end, counters)
            values (%(site)s, 'replay', %(replay)s, %(vets)s, now() - interval '1 day', now(), %(counters)s)
            on conflict do nothing
            """,
            params,
        )
    return Run(db, row["id"], site)


def restart_runs(db: Db, replay: int) -> list[int]:
    query = "update runs set status = 'running', finished_at = null where replay_id = %s returning id"
    return [row["id"] for row in db.execute(query, (replay,))]


def end_runs(db: Db, replay: int, failed: bool) -> None:
    """Give them their status. A replay says nothing of how a site is today, so they open no incident."""
    db.execute(
        """
        update runs set finished_at = now(), status = case
            when %s then 'failed' when (counters ->> 'failed')::int > 0 then 'partial' else 'success'
        end
        where replay_id = %s
        """,
        (failed, replay),
    )


def set_verdict(
    db: Db, replay: int, verdict: Literal["pending", "accepted", "undone"], run: int | None = None
) -> None:
    """Set it on one run, or else on all."""
    db.execute(
        "update runs set verdict = %s where replay_id = %s and (id = %s) is not false", (verdict, replay, run)
    )


def undo_accepted(db: Db, replay: int) -> list[DictRow]:
    query = "update runs set verdict = 'undone' where replay_id = %s and verdict = 'accepted' returning *"
    return db.execute(query, (replay,)).fetchall()
