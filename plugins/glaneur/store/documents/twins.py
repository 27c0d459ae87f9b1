"""Brings the documents of a renamed site under its new name, where some may have been collected again."""

from psycopg.rows import DictRow

from glaneur.store.database import Db

# The elder has the ids and the decisions. It gives way only to a twin that has got further than itself.
PAIR = """
    create temp table twins on commit drop as
    with ranked as materialized (
        select id, site, key, coalesce(address, key) as address, (
            dismissed_at is not null,
            gone_at is null and exists (select from item_records where document_id = id),
            gone_at is null and capture_id is not null
        ) as standing
        from documents where site in (%(old)s, %(new)s) and replaced_by is null
    ),
    same_key as (
        select old.id as old, new.id as new from ranked as old join ranked as new using (key)
        where (old.site, new.site) = (%(old)s, %(new)s)
    ),
    same_address as (
        select old.id as old, new.id as new from ranked as old join ranked as new using (address)
        where (old.site, new.site) = (%(old)s, %(new)s)
            and not exists (select from same_key where same_key.old = old.id)
            and not exists (select from same_key where same_key.new = new.id)
    )
    select case when new.standing > old.standing then new.id else old.id end as kept,
        case when new.standing > old.standing then old.id else new.id end as replaced
    from (table same_key union all table same_address) as pairs
    join ranked as old on old.id = pairs.old join ranked as new on new.id = pairs.new
"""
# A twin keeps its readings, which never change, but frees its key and no longer counts.
REPLACE = """
    update documents set
        replaced_by = kept, key = key || '#was' || id, address = null, landing = null, state = 'gone',
        gone_at = coalesce(gone_at, now()), due_at = null, claimed_by = null, awaits = null
    from twins where id = replaced
"""
# The new connector may see what the old one missed, so each listed page is looked at once more.
MOVE = """
    update documents set
        site = %(new)s, first_site = coalesce(first_site, site), claimed_by = null,
        due_at = case
            when key = any(%(listed)s) and locator is null and state <> 'listed' then 'epoch' else due_at
        end
    where site = %(old)s
"""
LAST_LISTED = """
    select key, url, landing, content_hash, locator, listed_until <= now() as over from documents
    where id in (select unnest(document_ids) from listings where run_id = %s) and not is_alias
"""


def last_listed(db: Db, run_id: int) -> list[DictRow]:
    return db.execute(LAST_LISTED, (run_id,)).fetchall()


def move_documents(db: Db, old: str, new: str, listed: list[str]) -> int:
    """Return how many the old site had. Call it in a transaction."""
    params = {"old": old, "new": new, "listed": listed}
    db.execute(PAIR, params)
    db.execute(REPLACE)
    return db.execute(MOVE, params).rowcount
