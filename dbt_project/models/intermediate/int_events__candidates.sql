with due as materialized (
    select
        record_id,
        blocks,
        is_range,
        title_key,
        short_key,
        start_date,
        last_date
    from {{ ref('int_events__keyed') }}
    where {{ among('document_id', documents_to_match()) }}
),

due_entries as (
    select
        due.record_id,
        entries.block
    from due, unnest(due.blocks) as entries (block)
    where not exists (
        select from {{ ref('int_events__crowded_blocks') }} as crowded
        where crowded.block = entries.block and crowded.is_crowded
    )
),

same_day_pairs as (
    select
        one.record_id,
        other.record_id as other_id
    from due_entries as one
    inner join {{ ref('int_events__entries') }} as other on one.block = other.block
    where
        {{ among('other.block', 'select block from due_entries') }}
        and (one.record_id < other.record_id or other.record_id not in (select due.record_id from due))
),

ranges as (
    select
        record_id,
        start_date,
        last_date,
        unnest(array[title_key, short_key]) as title_key
    from {{ ref('int_events__keyed') }}
    where is_range
),

-- Those that are due may be inside any range, and any record may be inside a range that is due.
namesakes as (
    select
        record_id,
        title_key,
        start_date,
        last_date
    from due
    union all
    select
        record_id,
        title_key,
        start_date,
        last_date
    from {{ ref('int_events__keyed') }}
    where {{ among('title_key', 'select distinct unnest(array[title_key, short_key]) from due where is_range') }}
),

pairs_within_ranges as (
    select
        ranges.record_id,
        inside.record_id as other_id
    from ranges
    inner join namesakes as inside on ranges.title_key = inside.title_key
    where
        ranges.record_id <> inside.record_id
        and inside.start_date >= ranges.start_date and inside.last_date <= ranges.last_date
        and (
            ranges.record_id in (select due.record_id from due) or inside.record_id in (select due.record_id from due)
        )
)

select distinct
    least(record_id, other_id) as record_id,
    greatest(record_id, other_id) as other_id
from (
    select * from same_day_pairs
    union all
    select * from pairs_within_ranges
) as pairs
