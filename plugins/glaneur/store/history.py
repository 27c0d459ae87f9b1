"""The rows that a run is judged on, and the site's past that it is held against."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from glaneur.store.database import Db, one
from glaneur.store.runs import Run

RECENT_LISTINGS = 7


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
    """Return the sizes of the site's last complete listings, if this run has one too."""
    rows = run.db.execute(
        """
        select size from listings join runs on runs.id = run_id
        where site = %(site)s and runs.id < %(run)s and coverage = 'complete'
            and exists (select from listings where run_id = %(run)s and coverage = 'complete')
        order by runs.id desc limit %(recent)s
        """,
        {"site": run.site, "run": run.id, "recent": RECENT_LISTINGS},
    )
    return [row["size"] for row in rows]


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
