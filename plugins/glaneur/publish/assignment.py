"""Gives each changed cluster its item, and moves the records and redirects to match."""

from psycopg.rows import class_row, scalar_row

from glaneur.publish.identity import Overlap, identify
from glaneur.store.database import Db

MANY_NEW_ITEMS = 1000

# Records of an excluded site count for nothing, so that the id stays with the part that is still shown.
OVERLAPS = """
    create temp table shares on commit drop as
    select cluster_id as cluster, item_id as item, seniority, min(joined_at) as since,
        count(*) filter (where site not in (select site from excluded_sites where dataset = items.dataset))
            as records
    from members join item_records using (document_id, part) join items on items.id = item_id
    where not exists (select from clusters where unchanged_item = item_id)
    group by cluster_id, item_id, seniority
"""
ADD_ITEMS = """
    insert into items (id, dataset) select item_id, %s from assigned order by item_id on conflict do nothing
"""
NOTE_PARTINGS = """
    update items set parted_from = shares.item
    from assigned join shares on shares.cluster = assigned.cluster_id
    where items.id = assigned.item_id and shares.records > 0
        and shares.item in (select item_id from assigned)
        and not exists (select from shares as own where (own.cluster, own.item) = (cluster_id, item_id))
        and not exists (
            select from members join pinned_records using (document_id, part)
            where members.cluster_id = assigned.cluster_id
        )
"""
KEEP_MEMBERS = """
    insert into item_records
    select document_id, part, item_id, reading_id from members join assigned using (cluster_id)
    on conflict (document_id, part) do update set
        item_id = excluded.item_id, reading_id = excluded.reading_id,
        joined_at = case when item_records.item_id = excluded.item_id
            then item_records.joined_at else now() end
    where (item_records.item_id, item_records.reading_id) <> (excluded.item_id, excluded.reading_id)
"""
NOTE_MERGES = """
    with merges as (select * from unnest(%s::uuid[], %s::uuid[]) as merges (loser, survivor)),
    moved as (
        update item_records set item_id = survivor, joined_at = now() from merges where item_id = loser
    ),
    repointed as (update items set merged_into = survivor from merges where merged_into = loser),
    merged as (
        update items set merged_into = survivor, digest = null, parted_from = null
        from merges where id = loser
    )
    insert into changes
    select id, 'merged', fields, sources from merges join published_items on id = loser
"""


def assign_items(db: Db, dataset: str) -> None:
    """Fill the temporary table `assigned`, and add the items that are merged away to `changes`."""
    db.execute(OVERLAPS)
    seeds = {row["cluster_id"]: row["seed"] for row in db.execute("select cluster_id, seed from proposed")}
    unchanged = "select unchanged_item from clusters where unchanged_item is not null"
    identities = identify(
        seeds,
        db.cursor(row_factory=class_row(Overlap)).execute("select * from shares"),
        db.cursor(row_factory=scalar_row, binary=True).execute(unchanged),
    )
    db.execute("create temp table assigned (cluster_id text, item_id uuid) on commit drop")
    with db.cursor().copy("copy assigned from stdin") as copy:
        for row in identities.items.items():
            copy.write_row(row)
    db.execute("analyze assigned, shares")
    if db.execute(ADD_ITEMS, (dataset,)).rowcount > MANY_NEW_ITEMS:
        # Else each check of a foreign key scans the table that the planner still takes for small.
        db.execute("analyze items")
    db.execute(NOTE_PARTINGS)
    db.execute(KEEP_MEMBERS)
    db.execute(NOTE_MERGES, (list(identities.merged_into), list(identities.merged_into.values())))
