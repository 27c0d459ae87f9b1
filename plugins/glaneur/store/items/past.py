"""Keeps an item that has taken place as it was published, whatever later fetches say."""

from collections.abc import Sequence
from uuid import UUID

from psycopg.rows import DictRow

from glaneur.store.database import Db
from glaneur.store.items.drafts import draft_as_published

# It compares the records that an item had with those that it has, so it comes before they are moved.
NOTE_CAUSES = """
    create temp table causes on commit drop as
    with past as (
        select cluster_id, item_id from assigned join catalogue using (item_id)
        where moment < (now() + interval '2 days')::date::text
            and catalogue.item_id = any(array(select item_id from assigned))
    ),
    changed as materialized (
        select coalesce(had.item_id, has.item_id) as item_id, had.reading_id as old, has.reading_id as new
        from (
            select * from item_records where item_id = any(array(select item_id from past))
        ) as had
        full join (select * from members join past using (cluster_id)) as has
            using (item_id, document_id, part)
        where had.reading_id is distinct from has.reading_id
    ),
    known as materialized (
        select id, (select kind = 'replay' from runs where id = run_id) as is_replay,
            (select verdict = 'accepted' from runs where id = run_id) as is_accepted,
            (select content_hash from captures where id = capture_id)
        from readings where id = any(array(select old from changed union select new from changed))
    )
    select item_id,
        bool_or(old.content_hash is distinct from new.content_hash and old.id is not null) as is_overtaken,
        bool_or(old.id is null) as has_newcomer,
        coalesce(bool_or(new.is_replay or new.id is not null and not old.is_accepted), false)
            or item_id in (select item from shares group by item having count(*) > 1)
            or item_id in (
                select item_id from shares join past on cluster_id = cluster where item <> item_id
            ) as is_reopened
    from changed left join known as old on old.id = changed.old left join known as new on new.id = changed.new
    group by item_id;

    update items set is_final = false
    where is_final and id = any(array(select item_id from causes where is_reopened))
"""
CANDIDATES = """
    with candidates as materialized (
        select id as item_id, version, is_final or is_overtaken as is_overtaken, fields as draft
        from drafts join items on id = item_id left join causes using (item_id)
        where id = any(array(select item_id from drafts)) and drafts.stated and items.hidden_by is null
            and is_reopened is not true and (is_final or is_overtaken or has_newcomer)
    )
    select item_id as id, is_overtaken, draft, fields as shown,
        (select min(published_at) from item_versions where item_id = candidates.item_id) as first_published
    from candidates join item_versions as shown using (item_id, version)
    where shown.item_id = any(array(select item_id from candidates))
"""
MARK = """
    update items set is_final = id = any(%(final)s)
    where id = any(%(all)s) and is_final <> (id = any(%(final)s))
"""


def note_causes(db: Db) -> None:
    """Fill the temporary table `causes` with why each item that may be past has changed."""
    db.execute(NOTE_CAUSES)


def changed_by_later_fetches(db: Db) -> list[DictRow]:
    return db.execute(CANDIDATES).fetchall()


def keep_as_published(db: Db, candidates: Sequence[UUID], final: Sequence[UUID]) -> None:
    """Draft the `final` items as they were published, now and in later commits, and free the others."""
    db.execute(MARK, {"all": list(candidates), "final": list(final)})
    draft_as_published(db, final)
