"""The rows that a run is judged on, and the site's past that it is held against."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from glaneur.store.database import Db, one
from glaneur.store.runs import Run

RECENT_LISTINGS = 7
# Releasing a run says that the site has really changed, so its history starts again there.
GOOD_LISTINGS = """
    select listings.* from listings join runs on runs.id = run_id
    where site = %(site)s and runs.id < %(run)s and coverage = 'complete' and verdict = 'accepted'
        and runs.id >= all(select id from runs where site = %(site)s and released_at is not null)
    order by runs.id desc
"""
# What has been listed long past its date shows a site that keeps its past, and is expected to stay.
JUST_OVER = "listed_until between now() - interval '60 days' and now()"


@dataclass(frozen=True)
class GoodListing:
    run_id: int
    urls: list[str]
    still_expected: int


@dataclass(frozen=True)
class Usual:
    documents: int
    with_records: int
    field_shares: dict[str, float]


def run_documents(run: Run, run_ids: Sequence[int]) -> list[dict[str, Any]]:
    """Return a row for each document that this run listed, or that these runs read."""
    return run.db.execute(
        """
        with listed as (select unnest(document_ids) as document_id from listings where run_id = %s),
        read as (
            select document_id, bool_or(discarded is null) as has_records
            from readings where run_id = any(%s) group by document_id
        )
        select (listed.document_id is not null)::int as listed, (read.document_id is not null)::int as read,
            coalesce(has_records, false)::int as has_records
        from listed full join read using (document_id)
        """,
        (run.id, list(run_ids)),
    ).fetchall()


def run_records(db: Db, run_ids: Sequence[int]) -> list[dict[str, Any]]:
    query = "select fields from records join readings on readings.id = reading_id where run_id = any(%s)"
    return [row["fields"] for row in db.execute(query, (list(run_ids),))]


def comparable_sizes(run: Run) -> list[int]:
    """Return the sizes of the site's recent listings without what is just over, if this run's is complete."""
    rows = run.db.execute(
        f"""
        with over as materialized (select id from documents where site = %(site)s and {JUST_OVER})
        select size - (select count(*) from unnest(document_ids) as listed (id) join over using (id)) as size
        from ({GOOD_LISTINGS} limit {RECENT_LISTINGS}) as recent
        where exists (select from listings where run_id = %(run)s and coverage = 'complete')
        """,
        {"site": run.site, "run": run.id},
    )
    return [row["size"] for row in rows]


def last_good_listing(run: Run) -> GoodListing | None:
    row = run.db.execute(
        f"""
        select run_id, array(select url from documents where id = any(document_ids)) as urls, (
            select count(*) from documents
            where id = any(document_ids) and state not in ('discarded', 'gone') and ({JUST_OVER}) is not true
        ) as still_expected
        from ({GOOD_LISTINGS} limit 1) as last
        """,
        {"site": run.site, "run": run.id},
    ).fetchone()
    return GoodListing(**row) if row else None


def usual(db: Db, site: str) -> Usual:
    query = """
        select count(*) as documents, count(*) filter (where discarded is null) as with_records, (
            select coalesce(jsonb_object_agg(name, share), '{}') from (
                select field.key as name, avg((field.value <> 'null')::int) as share
                from current_records, jsonb_each(fields) as field
                where site = %(site)s group by field.key
            ) as shares
        ) as field_shares
        from current_readings where site = %(site)s
    """
    return Usual(**one(db, query, {"site": site}))
