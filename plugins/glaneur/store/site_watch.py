"""What the watch remembers of each site: the last run that it reviewed, and the size of its backlog."""

from collections.abc import Mapping

from glaneur.store.database import Db


def note_review(db: Db, site: str, run_id: int | None) -> None:
    """Record the run that is being reviewed. This locks the site's row, so that two watches take turns."""
    db.execute(
        "insert into site_watch (site, reviewed_run) values (%s, %s) "
        "on conflict (site) do update set reviewed_run = excluded.reviewed_run",
        (site, run_id),
    )


def note_backlogs(db: Db, sizes: Mapping[str, int]) -> None:
    """Record each site's backlog, with the time, if it has just appeared or has shrunk."""
    db.execute(
        """
        insert into site_watch as watch (site, backlog)
        select name, size from sites join unnest(%s::text[], %s::int[]) as counted (name, size) using (name)
        order by name
        on conflict (site) do update set backlog = excluded.backlog, backlog_since = now()
        where excluded.backlog < watch.backlog or watch.backlog = 0 and excluded.backlog > 0
        """,
        (list(sizes), list(sizes.values())),
    )
