"""What each run of a connector found, and the documents that it makes known."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from glaneur.store.database import Db
from glaneur.store.documents.listed import take_in_listed
from glaneur.store.runs import Run

Coverage = Literal["complete", "partial", "window"]

CREATE_LISTED = """
    create temporary table listed (
        key text, url text, format text, fetch_id bigint, locator text, content_hash text,
        as_of timestamptz, window_end timestamptz, declared jsonb, rank integer,
        place bigint generated always as identity,
        state text generated always as (case when fetch_id is null then 'listed' else 'fetched' end) stored
    ) on commit drop
"""
KEEP_LISTING = """
    insert into listings
    select %(run)s, %(coverage)s, %(fingerprint)s, count(*), coalesce(array_agg(id order by rank), '{}')
    from listed join documents using (key) where site = %(site)s
    on conflict (run_id) do update set
        (coverage, fingerprint, size, document_ids)
        = (excluded.coverage, excluded.fingerprint, excluded.size, excluded.document_ids)
"""


class Listed(NamedTuple):
    key: str
    url: str
    format: str
    fetch_id: int | None = None
    locator: str | None = None
    content_hash: str | None = None
    as_of: datetime | None = None
    """Of a listing by date: the end of the first day of the window that held it."""
    window_end: datetime | None = None
    declared: str = "{}"
    """As JSON."""


def keep_listing(run: Run, listed: Sequence[Listed], coverage: Coverage) -> None:
    """Add the unknown documents, and send back to work those whose entry or format changed."""
    # The listing keeps the site's own order, which tells the year of a date that has none.
    ranks = {row.key: rank for rank, row in enumerate(listed)}
    listed = sorted(listed, key=lambda row: row.key)
    fingerprint = hashlib.sha256(json.dumps([row.key for row in listed]).encode()).hexdigest()
    # Documents are worked on in the order of their ids, and recent days matter most.
    listed.sort(key=lambda row: -row.window_end.timestamp() if row.window_end else 0)
    params = {"run": run.id, "site": run.site, "coverage": coverage, "fingerprint": fingerprint}
    with run.db.transaction():
        _send(run.db, listed, ranks)
        # One listing of a site at a time, so that two cannot deadlock or both count a document as new.
        run.db.execute("select from sites where name = %s for no key update", (run.site,))
        run.count(new=take_in_listed(run.db, run.site))
        run.recount(listed=len(listed))
        run.db.execute(KEEP_LISTING, params)


def _send(db: Db, listed: Sequence[Listed], ranks: Mapping[str, int]) -> None:
    """Copy the listing into a temporary table. As parameters, both sides would hold it whole."""
    db.execute(CREATE_LISTED)
    with db.cursor().copy(f"copy listed ({', '.join(Listed._fields)}, rank) from stdin") as copy:
        for row in listed:
            copy.write_row((*row, ranks[row.key]))


def verdict_on_same_listing(run: Run) -> str | None:
    """Return the verdict on the last listing that was judged, if this run's holds the same documents."""
    row = run.db.execute(
        """
        select verdict from listings as own, lateral (
            select verdict, fingerprint from listings join runs on runs.id = run_id
            where site = %(site)s and kind = 'collect' and verdict <> 'pending'
            order by runs.id desc limit 1
        ) as last
        where own.run_id = %(run)s and own.fingerprint = last.fingerprint
        """,
        {"site": run.site, "run": run.id},
    ).fetchone()
    return str(row["verdict"]) if row else None


def has_listing(run: Run, whole: bool = False) -> bool:
    query = "select from listings where run_id = %s and not (%s and coverage = 'partial')"
    return bool(run.db.execute(query, (run.id, whole)).rowcount)
