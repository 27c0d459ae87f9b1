"""What each run of a connector found, and the documents that it makes known."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from glaneur.store.database import Db
from glaneur.store.documents import delete_documents
from glaneur.store.documents.addresses import replaced_newcomers
from glaneur.store.documents.listed import follow_urls, take_in_listed
from glaneur.store.runs import Run

Coverage = Literal["complete", "partial", "window"]

CREATE_LISTED = """
    create temporary table listed (
        key text, url text, format text, fetch_id bigint, locator text, content_hash text,
        as_of timestamptz, window_end timestamptz, declared jsonb, address text, rank integer,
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
REPLACE = """
    with rewritten as (
        select run_id, array(
            select coalesce(known, id) from unnest(document_ids) with ordinality as _ (id, rank)
            left join unnest(%(newcomers)s::bigint[], %(known)s::bigint[]) as same (id, known) using (id)
            group by 1 order by min(rank)
        ) as ids
        from listings join runs on runs.id = run_id
        where site = %(site)s
            and coalesce(finished_at, 'infinity')
                >= (select min(first_listed_at) from documents where id = any(%(newcomers)s::bigint[]))
    )
    update listings set document_ids = ids, size = cardinality(ids) from rewritten
    where listings.run_id = rewritten.run_id and document_ids <> ids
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
    address: str | None = None
    """A link's canonical address, where `key` may be an earlier one."""


def keep_listing(
    run: Run,
    listed: Sequence[Listed],
    coverage: Coverage,
    restamped: Callable[[str, str], bool] = lambda old, new: False,
) -> None:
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
        if follow_urls(run.db, run.site, restamped):
            run.note_change()
        run.count(new=take_in_listed(run.db, run.site))
        run.recount(listed=len(listed))
        run.db.execute(KEEP_LISTING, params)


def drop_replaced(db: Db, site: str) -> None:
    """Delete the documents that were only a known one's new address, and put that one in their listings."""
    if not replaced_newcomers(db, site):
        return
    with db.transaction():
        db.execute("select from sites where name = %s for no key update", (site,))
        same = replaced_newcomers(db, site)
        db.execute(REPLACE, {"site": site, "newcomers": list(same), "known": list(same.values())})
        delete_documents(db, list(same))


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
