{{ config(materialized='ephemeral') }}
-- A record joins the best of itself and its links. All who join one record are linked to it, so they match each other.

with records as (
    select
        record_id,
        document_id,
        part,
        reading_id,
        pin,
        case when is_range then end_date - start_date else 0 end as length_in_days
    from {{ ref('int_events__normalised') }}
    where
        former_of is null and (
            {{ among('document_id', changed_documents()) }}
            or {{ among('record_id', 'select record_id from ' ~ ref('int_events__neighbours')) }}
        )
),

choices as (
    select
        record_id,
        record_id as other_id,
        pin,
        length_in_days,
        0 as score
    from records
    union all
    select
        record_id,
        other_id,
        pin,
        last_date - start_date as length_in_days,
        score
    from {{ ref('int_events__links') }}
)

select distinct on (records.record_id)
    records.record_id,
    records.document_id,
    records.part,
    records.reading_id,
    records.length_in_days,
    choices.other_id as anchor_id,
    coalesce('pin ' || coalesce(records.pin, choices.pin), choices.other_id::text) as cluster_id
from records
inner join choices on records.record_id = choices.record_id
order by
    records.record_id asc,
    choices.pin asc nulls last,
    choices.length_in_days desc,
    sum(choices.score) over (partition by choices.other_id) desc,
    choices.other_id asc
