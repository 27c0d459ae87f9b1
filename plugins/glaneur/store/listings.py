"""What each run of a connector found, and the documents that it makes known."""

import hashlib
import json
from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from glaneur.store.database import Db, one
from glaneur.store.runs import Run

Coverage = Literal["complete", "partial", "window"]

CREATE_LISTED = """
    create temporary table listed (
        key text, url text, format text, fetch_id bigint, locator text, content_hash text,
        as_of timestamptz, window_end timestamptz, declared jsonb,
        place bigint generated always as identity,
        state text generated always as (case when fetch_id is null then 'listed' else 'fetched' end) stored
    ) on commit drop
"""
SAME_AND_NO_NEWER = """
    (documents.site, documents.key) = (%(site)s, listed.key) and (window_end < listed_as_of) is not true
"""
# A replay that is not applied has given these a row, but they are new all the same.
TAKE_PROPOSED = """
    update documents set
        format = listed.format, state = listed.state, first_listed_at = now(),
        fetch_id = listed.fetch_id, locator = listed.locator, content_hash = listed.content_hash
    from listed where (site, documents.key, documents.state) = (%(site)s, listed.key, 'proposed')
"""
REOPEN_CHANGED = f"""
    update documents set
        format = listed.format, state = listed.state, claimed_by = null,
        fetch_id = listed.fetch_id, locator = listed.locator, content_hash = listed.content_hash
    from listed
    where {SAME_AND_NO_NEWER} and dismissed_at is null
        and (documents.format <> listed.format or (documents.locator is null) <> (listed.locator is null)
            or listed.locator is not null and documents.content_hash <> listed.content_hash)
"""
# A link whose entry on the listing changed, or that is back on it, is due at once.
NOTE_SEEN = f"""
    update documents set
        url = listed.url, content_hash = listed.content_hash, absences = 0,
        listed_as_of = greatest(listed_as_of, as_of), declared = listed.declared,
        due_at = case
            when documents.content_hash <> listed.content_hash and documents.state <> 'listed' then 'epoch'
            when absences > 0 and gone_at is not null then 'epoch'
            else due_at
        end
    from listed
    where {SAME_AND_NO_NEWER}
        and (documents.url, documents.content_hash, absences, listed_as_of, documents.declared)
            is distinct from
                (listed.url, listed.content_hash, 0, greatest(listed_as_of, as_of), listed.declared)
"""
ADD_UNKNOWN = """
    insert into documents
        (site, key, url, format, fetch_id, locator, content_hash, listed_as_of, declared, state)
    select %(site)s, key, url, format, fetch_id, locator, content_hash, as_of, declared, state from listed
    where not exists (select from documents where (site, key) = (%(site)s, listed.key))
    order by place
"""
KEEP_LISTING = """
    insert into listings
    select %(run)s, %(coverage)s, %(fingerprint)s, count(*), coalesce(array_agg(id order by id), '{}')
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
    listed = sorted(listed, key=lambda row: row.key)
    fingerprint = hashlib.sha256(json.dumps([row.key for row in listed]).encode()).hexdigest()
    # Documents are worked on in the order of their ids, and recent days matter most.
    listed.sort(key=lambda row: -row.window_end.timestamp() if row.window_end else 0)
    params = {"run": run.id, "site": run.site, "coverage": coverage, "fingerprint": fingerprint}
    with run.db.transaction():
        _send(run.db, listed)
        # One listing of a site at a time, so that two cannot deadlock or both count a document as new.
        run.db.execute("select from sites where name = %s for no key update", (run.site,))
        taken = run.db.execute(TAKE_PROPOSED, params).rowcount
        run.db.execute(REOPEN_CHANGED, params)
        run.db.execute(NOTE_SEEN, params)
        run.count(new=taken + run.db.execute(ADD_UNKNOWN, params).rowcount)
        run.recount(listed=len(listed))
        run.db.execute(KEEP_LISTING, params)


def _send(db: Db, listed: Sequence[Listed]) -> None:
    """As parameters, a long listing would be held whole by both sides, for each statement."""
    db.execute(CREATE_LISTED)
    with db.cursor().copy(f"copy listed ({', '.join(Listed._fields)}) from stdin") as copy:
        for row in listed:
            copy.write_row(row)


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


def accept_window(run: Run) -> None:
    """A window may be of any size, so one that brought no reading has nothing to be checked."""
    run.db.execute(
        "update runs set verdict = 'accepted' "
        "where id = %s and not exists (select from readings where run_id = runs.id)",
        (run.id,),
    )


def has_listing(run: Run, whole: bool = False) -> bool:
    query = "select from listings where run_id = %s and not (%s and coverage = 'partial')"
    return bool(run.db.execute(query, (run.id, whole)).rowcount)


def name_origins(db: Db, site: str, origins: set[str]) -> None:
    db.execute(
        "update sites set origins = %(origins)s where name = %(site)s and origins <> %(origins)s",
        {"origins": sorted(origins), "site": site},
    )


def named_origins(db: Db, site: str) -> list[str]:
    return list(one(db, "select origins from sites where name = %s", (site,))["origins"])
