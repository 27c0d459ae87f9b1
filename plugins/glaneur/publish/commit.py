"""Turns what dbt proposes into published items: ids, versions and outbox messages.

A dataset has two marts. `NAME` has a row for each `cluster_id`, whose other columns are the item's
fields. `NAME_members` gives each record's `cluster_id`, `document_id`, `part` and `reading_id`.
"""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any

from psycopg import sql
from psycopg.rows import class_row
from psycopg.types.json import Jsonb

from glaneur.errors import GlaneurError
from glaneur.publish.identity import Overlap, identify
from glaneur.store.database import Db

DBT_SCHEMA = "glaneur_dbt"

Retire = Callable[[Mapping[str, Any], datetime], Mapping[str, Any]]

READ_MARTS = """
    create temp table members on commit drop as
    select cluster_id::text, document_id, part, reading_id from {members};

    create temp table proposed on commit drop as
    with listed_by as (
        select cluster_id,
            jsonb_agg(distinct jsonb_build_object('site', site, 'key', key, 'url', url)) as sources,
            min(jsonb_build_array({dataset}::text, site, key, part)::text collate "C") as seed
        from members join documents on documents.id = document_id
        group by cluster_id
    )
    select listed_by.*, to_jsonb(mart) - 'cluster_id' as fields
    from listed_by left join {items} as mart on mart.cluster_id::text = listed_by.cluster_id;

    create temp table assigned (cluster_id text primary key, item_id uuid) on commit drop;
    create temp table changes (item_id uuid, kind text, fields jsonb, sources jsonb) on commit drop;
    analyze members, proposed
"""
OVERLAPS = """
    select cluster_id as cluster, items.id as item, count(*) as records, seniority, min(joined_at) as since
    from members join item_records using (document_id, part) join items on items.id = item_id
    where dataset = %s
    group by cluster_id, items.id
"""
KEEP_ITEMS = """
    insert into items (id, dataset) select item_id, %(dataset)s from assigned
    where not exists (select from items where id = item_id and stated and merged_into is null)
    order by item_id
    on conflict (id) do update set stated = true, merged_into = null
"""
KEEP_MEMBERS = """
    insert into item_records
    select document_id, part, item_id, reading_id from members join assigned using (cluster_id)
    except select document_id, part, item_id, reading_id from item_records
    on conflict (document_id, part) do update set
        item_id = excluded.item_id, reading_id = excluded.reading_id,
        joined_at = case when item_records.item_id = excluded.item_id
            then item_records.joined_at else now() end
"""
NOTE_MERGES = """
    with merges as (select * from unnest(%s::uuid[], %s::uuid[]) as merges (loser, survivor)),
    moved as (
        update item_records set item_id = survivor, joined_at = now() from merges where item_id = loser
    ),
    repointed as (update items set merged_into = survivor from merges where merged_into = loser),
    merged as (update items set merged_into = survivor from merges where id = loser)
    insert into changes
    select id, 'merged', fields, sources from merges join published_items on id = loser
"""
NOTE_DIFFERENCES = """
    insert into changes
    select item_id, case when items.id is null then 'created' else 'updated' end,
        proposed.fields, proposed.sources
    from proposed join assigned using (cluster_id) left join published_items as items on items.id = item_id
    where (items.fields, items.sources) is distinct from (proposed.fields, proposed.sources)
"""
UNSTATED = """
    update items set stated = false from published_items as published
    where published.id = items.id and items.dataset = %(dataset)s and items.stated
        and not exists (select from assigned where item_id = items.id)
    returning items.id, fields, sources
"""
APPEND_VERSIONS = """
    with raised as (
        update items set version = version + 1 from changes where id = item_id
        returning id, version, merged_into, kind, fields, sources
    ),
    appended as (insert into item_versions select id, version, fields, sources from raised),
    announced as (
        insert into outbox (topic, key, payload)
        select %(dataset)s || '.' || kind, id::text,
            jsonb_strip_nulls(jsonb_build_object('id', id, 'version', version, 'merged_into', merged_into))
        from raised order by kind = 'merged', id
    )
    select kind, count(*) from raised group by kind
"""
MARK_PUBLISHED = """
    update documents set state = 'published'
    where state = 'extracted' and id in (
        select document_id from members
        where not exists (select from readings where document_id = members.document_id and id > reading_id)
    )
"""


def commit_items(db: Db, dataset: str, retire: Retire) -> dict[str, int]:
    """Publish the marts, and count the changes by kind. Call it in a transaction."""
    params = {"dataset": dataset}
    members, items = (sql.Identifier(DBT_SCHEMA, name) for name in (f"{dataset}_members", dataset))
    db.execute(sql.SQL(READ_MARTS).format(members=members, items=items, dataset=dataset))
    if db.execute("select from proposed where fields is null limit 1").rowcount:
        raise GlaneurError(f"The dbt model {dataset}_members names a cluster that {dataset} lacks.")

    seeds = {row["cluster_id"]: row["seed"] for row in db.execute("select cluster_id, seed from proposed")}
    identities = identify(seeds, db.cursor(row_factory=class_row(Overlap)).execute(OVERLAPS, (dataset,)))
    with db.cursor().copy("copy assigned from stdin") as copy:
        for row in identities.items.items():
            copy.write_row(row)
    db.execute("analyze assigned")

    # Before the items are kept, so that one which was merged away and is back counts as created.
    db.execute(NOTE_DIFFERENCES)
    db.execute(KEEP_ITEMS, params)
    db.execute(KEEP_MEMBERS)
    db.execute(NOTE_MERGES, (list(identities.merged_into), list(identities.merged_into.values())))
    now = datetime.now(UTC)
    db.cursor().executemany(
        "insert into changes values (%s, 'withdrawn', %s, %s)",
        [
            (item["id"], Jsonb(fields), Jsonb(item["sources"]))
            for item in db.execute(UNSTATED, params)
            if (fields := retire(item["fields"], now)) != item["fields"]
        ],
    )
    db.execute(MARK_PUBLISHED)
    return {row["kind"]: row["count"] for row in db.execute(APPEND_VERSIONS, params)}
