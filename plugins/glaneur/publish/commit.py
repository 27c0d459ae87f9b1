"""Turns what dbt proposes into published items: ids, versions and outbox messages."""

from collections.abc import Mapping
from typing import Any

from psycopg.types.json import Jsonb

from glaneur.errors import GlaneurError
from glaneur.messages import Message
from glaneur.publish.withdrawals import Retire, retire_unstated
from glaneur.store.database import Db
from glaneur.store.items.assignment import assign_items
from glaneur.store.items.overrides import apply_decisions
from glaneur.store.items.proposals import DBT_SCHEMA, members_lack_a_cluster, read_proposals
from glaneur.store.items.scope import note_commit

# The planner cannot guess how many items changed, and a nested loop on a wrong guess takes minutes.
# So a large table is narrowed with `= any(array(…))`, which goes through its index whatever the guess.
PREPARE = """
    set local work_mem = '128MB'; set local jit = off; set local default_statistics_target = 10;
    set local enable_nestloop = off;
    select analyze_if_grown('documents', 'readings', 'items', 'item_records', 'item_versions');
    create temp table changes (item_id uuid, kind text, fields jsonb, sources jsonb) on commit drop;
    create temp table drafts (
        item_id uuid, stated boolean, digest numeric, fields jsonb, sources jsonb,
        overridden jsonb default '{}', hidden_by bigint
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
        else (shown.fields, shown.sources) is distinct from (drafts.fields, drafts.sources)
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
APPEND_VERSIONS = """
    with raised as (
        select id, version, merged_into, changes.* from changes join items on id = item_id
        where id = any(array(select item_id from changes))
    ),
    appended as (insert into item_versions select id, version, fields, sources from raised),
    announced as (
        insert into outbox (topic, key, payload)
        select %(dataset)s || '.' || kind, id::text,
            jsonb_strip_nulls(jsonb_build_object('id', id, 'version', version, 'merged_into', merged_into))
        from raised order by kind = 'merged', id
    ),
    counted as (update datasets set edition = edition + 1 where name = %(dataset)s and exists (table changes))
    select kind, count(*) from changes group by kind order by kind
"""


def commit_items(
    db: Db,
    dataset: str,
    retire: Retire,
    cancelled: Mapping[str, Any] | None = None,
    allow_withdrawals: bool = False,
    schema: str = DBT_SCHEMA,
) -> dict[str, int]:
    """Publish the marts, and count the changes by kind. Call it in a transaction."""
    db.execute(PREPARE)
    read_proposals(db, dataset, schema)
    if members_lack_a_cluster(db):
        raise GlaneurError(
            Message(
                "unknown_cluster",
                "The dbt model {dataset}_members names a cluster that {dataset} lacks.",
                dataset=dataset,
            )
        )
    assign_items(db, dataset)
    db.execute(DRAFT)
    db.execute("analyze drafts")
    retire_unstated(db, dataset, retire, allow_withdrawals)
    apply_decisions(db, dataset)
    db.execute(NOTE_DIFFERENCES, {"cancelled": Jsonb(cancelled)})
    db.execute("analyze changes")
    db.execute(KEEP_ITEMS)
    counts = {row["kind"]: row["count"] for row in db.execute(APPEND_VERSIONS, {"dataset": dataset})}
    note_commit(db, dataset)
    return counts
