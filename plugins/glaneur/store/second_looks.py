"""Brings forward the next look at pages, when what a run saw calls for more evidence."""

from collections.abc import Sequence

from glaneur.store.database import Db

SAMPLE = 4
NEXT_NIGHT = "least(due_at, now() + interval '12 hours')"


def revisit_sample(db: Db, run_id: int) -> int:
    """Have a few listed pages that this run did not read looked at on the next night. Return how many."""
    return db.execute(
        f"""
        update documents set due_at = {NEXT_NIGHT} where id = any(array(
            select id from documents
            where id in (select unnest(document_ids) from listings where run_id = %(run)s)
                and state in ('extracted', 'published') and locator is null
                and coalesce(listed_until, 'infinity') > now() + interval '1 day'
                and id not in (select document_id from readings where run_id = %(run)s)
            order by due_at limit {SAMPLE} for no key update skip locked
        ))
        """,
        {"run": run_id},
    ).rowcount


def recall_held(db: Db, run_ids: Sequence[int]) -> None:
    """A site that is mended should not stay held until its pages come due in their own time."""
    db.execute(
        f"""
        update documents set due_at = {NEXT_NIGHT} where id = any(array(
            select id from documents
            where id in (select document_id from readings where run_id = any(%s)) and locator is null
            for no key update skip locked
        ))
        """,
        (list(run_ids),),
    )
