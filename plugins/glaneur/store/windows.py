"""What a site that is queried by date has been asked for, and what it still owes."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from glaneur.store.runs import Run

Span = tuple[datetime, datetime]

# A time is settled once it was listed after its late arrivals had come. Nothing is owed from before the
# site's first night, or a backfill of one old week would have the next night fetch all that came since.
OWED = """
    with asked as (
        select windows.*, kind, least(ends, asked_at - %(overlap)s) as settled_until
        from windows join runs on runs.id = run_id where site = %(site)s
    ),
    wanted as (
        select tstzmultirange(tstzrange(least(min(starts), %(end)s), %(end)s)) as times
        from asked where kind = 'collect'
    ),
    settled as (
        select coalesce(range_agg(tstzrange(starts, settled_until)), '{}') as times
        from asked where listed and starts < settled_until
    )
    select lower(gap), upper(gap) from wanted, settled, unnest(wanted.times - settled.times) as gap
"""


def owed(run: Run, until: datetime, overlap: timedelta) -> list[Span]:
    rows = run.db.execute(OWED, {"site": run.site, "end": until, "overlap": overlap})
    return [(row["lower"], row["upper"]) for row in rows]


def note_asked(run: Run, windows: Iterable[Span]) -> None:
    run.db.cursor().executemany(
        """
        insert into windows (run_id, starts, ends, asked_at)
        select %s, %s, %s, coalesce(listing_since, now()) from sites where name = %s
        on conflict do nothing
        """,
        [(run.id, *window, run.site) for window in windows],
    )


def note_listed(run: Run, windows: Iterable[Span]) -> None:
    """Call it in the transaction that keeps their listing."""
    run.db.cursor().executemany(
        "update windows set listed = true where (run_id, starts, ends) = (%s, %s, %s)",
        [(run.id, *window) for window in windows],
    )
