with records as not materialized (
    select
        *,
        document_id in ({{ documents_to_match() }}) as is_due
    from {{ ref('int_events__keyed') }}
),

entries as not materialized (
    select
        records.record_id,
        records.is_due,
        entry.block
    from records, unnest(records.blocks) as entry (block)
),

same_day_pairs as (
    select
        due.record_id,
        other.record_id as other_id
    from entries as due
    inner join entries as other on due.block = other.block
    where
        due.is_due and (due.record_id < other.record_id or not other.is_due)
        and not exists (
            select from {{ ref('int_events__crowded_blocks') }} as crowded
            where crowded.block = due.block and crowded.is_crowded
        )
),

pairs_within_ranges as (
    select
        ranges.record_id,
        inside.record_id as other_id
    from records as ranges
    cross join unnest(array[ranges.title_key, ranges.short_key]) as titles (title_key)
    inner join records as inside on titles.title_key = inside.title_key
    where
        ranges.is_range and (ranges.is_due or inside.is_due) and ranges.record_id <> inside.record_id
        and inside.start_date >= ranges.start_date and inside.last_date <= ranges.last_date
)

select distinct
    least(record_id, other_id) as record_id,
    greatest(record_id, other_id) as other_id
from (
    select * from same_day_pairs
    union all
    select * from pairs_within_ranges
) as pairs
