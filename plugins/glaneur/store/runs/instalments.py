"""The runs that read one backlog: the one that listed it, and one for each further instalment."""

from datetime import datetime

from psycopg.rows import DictRow

from glaneur.store.database import Db, one
from glaneur.store.runs import Run

RECENT_RUNS = 5
# A page that needs no model takes no time, so the pace is that of the site's own last pages if it has any.
TO_READ = f"""
    with backlog as (select site, count(*) as pages from documents where state = 'captured' group by site),
    paces as (
        select site, pages, seconds / nullif(read, 0) as pace from backlog, lateral (
            select sum(seconds) as seconds, sum(read)::float as read from (
                select date_part('epoch', coalesce(steps.finished_at, now()) - steps.started_at) as seconds, (
                    select count(*) from readings where run_id = runs.id
                ) - steps.done_before as read
                from runs join steps on run_id = runs.id
                where site = backlog.site and name = 'extract' and kind <> 'replay'
                    and (steps.finished_at is not null or 'running' = all(array[runs.status, steps.status]))
                order by runs.id desc limit {RECENT_RUNS}
            ) as recent where read > 0
        ) as spent
    )
    select site, pages, ceil(pages * coalesce(pace, avg(pace) over ()))::bigint as seconds
    from paces order by site
"""


def opening_run(run: Run) -> int:
    """Return the run whose backlog this one goes on with, or else itself."""
    return int(one(run.db, "select coalesce(continues, id) as id from runs where id = %s", (run.id,))["id"])


def reading_since(run: Run) -> datetime | None:
    """Return when work on the backlog began, or None before its first instalment."""
    query = (
        "select min(runs.started_at) from runs join steps on run_id = id where name = 'extract' and id = %s"
    )
    since: datetime | None = one(run.db, query, (opening_run(run),))["min"]
    return since


def go_on_with(run: Run, opening: int) -> None:
    run.db.execute("update runs set continues = %s where id = %s", (opening, run.id))


def accepted_instalments(db: Db, opening: int) -> list[int]:
    query = "select id from runs where (id = %(id)s or continues = %(id)s) and verdict = 'accepted'"
    return [row["id"] for row in db.execute(query, {"id": opening})]


def left_to_read(db: Db) -> list[DictRow]:
    """Return, by site, the `pages` that are left to read and the `seconds` that they may take, if known."""
    return db.execute(TO_READ).fetchall()
