"""Tells a dead link or two, which is ordinary, from a site whose pages fail as a whole."""

from glaneur.store.database import Db, one
from glaneur.store.incidents import set_incident

FEWEST = 3
LISTED = """
    select *, first_listed_at > now() - interval '7 days' as recent from documents
    where id in (select unnest(document_ids) from listings where run_id = %s) and state <> 'gone'
"""


def widespread(some: int, among: int) -> bool:
    return some >= max(FEWEST, among / 2)


def widely_missing(db: Db, run_id: int) -> bool:
    """A site that lists its pages and serves few of them is broken, and has not cancelled its season."""
    query = f"select count(*) filter (where times_missing > 0) as missing, count(*) from ({LISTED}) as listed"
    row = one(db, query, (run_id,))
    return widespread(row["missing"], row["count"])


def review_failures(db: Db, site: str, run_id: int) -> None:
    """The incident follows the documents' state, since on most nights none of them is tried again."""
    groups = db.execute(
        f"""
        select count(*), count(*) filter (where state = 'failed') as failed,
            min(error_message) filter (where state = 'failed') as example
        from ({LISTED}) as listed group by rollup (recent) having recent is not false order by count desc
        """,
        (run_id,),
    ).fetchall()
    if groups[0]["count"]:
        bad = next((group for group in groups if widespread(group["failed"], group["count"])), None)
        message = (
            f"{bad['failed']} of {bad['count']} documents failed, such as: {bad['example']}" if bad else None
        )
        set_incident(db, "failing_documents", site, message, site=site)
