"""Adds the flags of their records to the drafts of items, after any that the dbt models give."""

from glaneur.store.database import Db

# A flag begins with its field. It is moot once a person or another site has given that field its value.
ADD_FLAGS = """
    with flagged as (
        select item_id, site, coalesce(screened.flags, records.flags) as flags
        from records join members using (reading_id, part) join assigned using (cluster_id)
        left join (
            select * from screened_records where reading_id = any(array(select reading_id from members))
        ) as screened using (reading_id, part)
        where records.flags <> '[]' and records.reading_id = any(array(select reading_id from members))
    ),
    standing as (
        select distinct item_id, flag from flagged join drafts using (item_id),
            jsonb_array_elements_text(flags) as flag, split_part(flag, ':', 1) as doubted
        where not is_kept and not coalesce(overridden ? doubted, false)
            and coalesce(fields -> 'field_sources' ->> doubted, site) = site
    )
    update drafts set fields = fields || jsonb_build_object(
        'flags', coalesce(nullif(fields -> 'flags', 'null'), '[]') || flags
    )
    from (select item_id, jsonb_agg(flag order by flag collate "C") as flags from standing group by 1) as new
    where new.item_id = drafts.item_id
        and coalesce(jsonb_typeof(fields -> 'flags'), 'null') in ('null', 'array')
"""


def add_flags(db: Db) -> None:
    db.execute(ADD_FLAGS)
