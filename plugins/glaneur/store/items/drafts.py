"""Drafts each item that a commit may change, in temporary tables, then keeps those that differ."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from psycopg.rows import DictRow
from psycopg.types.json import Jsonb

from glaneur.store.database import Db

# The planner cannot guess how many items changed, and a nested loop on a wrong guess takes minutes.
# So a large table is narrowed with `= any(array(…))`, which goes through its index whatever the guess.
PREPARE = """
    set local work_mem = '128MB'; set local jit = off; set local default_statistics_target = 10;
    set local enable_nestloop = off;
    select analyze_if_grown('documents', 'readings', 'items', 'item_records', 'item_versions');
    create temp table changes (item_id uuid, kind text, fields jsonb, sources jsonb) on commit drop;
    create temp table drafts (
        item_id uuid, stated boolean, digest numeric, fields jsonb, sources jsonb,
        overridden jsonb default '{}', hidden_by bigint, is_kept boolean default false
    ) on commit drop
"""
# An item that nothing states is drafted when that begins, and again after each decision.
DRAFT = """
    with unstated as (
        select * from unclaimed
        where not exists (select from assigned where item_id = id)
            and not exists (select from changes where item_id = id)
    )
    insert into drafts
    select item_id, true, digest, fields, sources
    from proposed join assigned using (cluster_id) join clusters using (cluster_id)
    union all
    select id, false, decided.digest, coalesce(fields, '{}'), coalesce(sources, '[]')
    from decided, unstated left join item_versions
        on (item_id, item_versions.version) = (id, unstated.version)
        and item_id = any(array(select id from unstated))
"""
NOTE_DIFFERENCES = """
    insert into changes
    select item_id,
        case
            when shown.id is null then 'created'
            when hidden_by is not null or not drafts.stated then 'withdrawn'
            when drafts.fields @> %(cancelled)s and not shown.fields @> %(cancelled)s then 'cancelled'
            else 'updated'
        end,
        drafts.fields, drafts.sources
    from drafts left join lateral (select * from published_items where id = item_id offset 0) as shown on true
    where case
        when hidden_by is not null then shown.id is not null
        -- A field that a new version of the models adds, and leaves unknown, is no news.
        else (jsonb_strip_nulls(shown.fields), shown.sources)
                is distinct from (jsonb_strip_nulls(drafts.fields), drafts.sources)
            and drafts.fields <> '{}'
    end
"""
KEEP_ITEMS = """
    update items set
        stated = coalesce(drafts.stated, items.stated), digest = drafts.digest, hidden_by = drafts.hidden_by,
        overridden = coalesce(drafts.overridden, '{}'), version = version + (kind is not null)::int,
        merged_into = case when kind = 'merged' then merged_into end
    from drafts full join changes using (item_id)
    where id = item_id and id = any(array(select item_id from drafts union all select item_id from changes))
"""
# No version is kept while an item is hidden, so it is retired anew when it comes back.
# One that was never published, or was erased, has no fields to retire.
NEWLY_UNSTATED = """
    select item_id, fields, coalesce(items.hidden_by, drafts.hidden_by) is null as shown
    from drafts join items on items.id = item_id
    where (items.stated or items.hidden_by is not null) and not drafts.stated and fields <> '{}'
        and items.id = any(array(select item_id from drafts where not stated))
"""
APPEND_VERSIONS = """
    with appended as (
        insert into item_versions
        select id, version, fields, sources from changes join items on id = item_id
        where id = any(array(select item_id from changes))
    )
    select kind, count(*) from changes group by kind order by kind
"""


def begin_commit(db: Db) -> None:
    db.execute(PREPARE)


def draft_items(db: Db) -> None:
    db.execute(DRAFT)
    db.execute("analyze drafts")


def newly_unstated(db: Db) -> list[DictRow]:
    return db.execute(NEWLY_UNSTATED).fetchall()


def retire(db: Db, fields_by_item: Mapping[UUID, Mapping[str, Any]]) -> None:
    db.execute(
        "update drafts set fields = retired.fields "
        "from unnest(%s::jsonb[], %s::uuid[]) as retired (fields, id) where item_id = retired.id",
        (list(map(Jsonb, fields_by_item.values())), list(fields_by_item)),
    )


def keep_drafts(db: Db, cancelled: Mapping[str, Any] | None) -> dict[str, int]:
    """Give a new version to each item that differs, note it in `changes`, and count these by kind."""
    db.execute(NOTE_DIFFERENCES, {"cancelled": Jsonb(cancelled)})
    db.execute("analyze changes")
    db.execute(KEEP_ITEMS)
    return {row["kind"]: row["count"] for row in db.execute(APPEND_VERSIONS)}
