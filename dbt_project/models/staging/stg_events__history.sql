{{ config(materialized='ephemeral') }}

with readings as materialized (
    select
        id,
        document_id,
        fetch_id,
        content_hash,
        fetched_at
    from {{ source('glaneur', 'accepted_readings') }}
    where
        dataset = 'events' and document_id = any(array(
            select changed.document_id from {{ ref('stg_events__documents') }} as changed
            where changed.built_at = {{ this_build() }} and changed.was_read_again
        ))
),

statements as (
    select
        readings.*,
        records.part,
        records.fields,
        count(*) over (partition by readings.id, records.fields ->> 'title') > 1 as in_series
    from readings
    inner join {{ source('glaneur', 'records') }} as records on readings.id = records.reading_id
    where records.reading_id = any(array(select known.id from readings as known))
)

select
    document_id,
    part,
    id as reading_id,
    fetched_at,
    in_series,
    fields,
    -- To read the same bytes or the same content otherwise, as a replay does, is no edit.
    case
        when
            lag(fetch_id) over in_turn <> fetch_id and lag(content_hash) over in_turn <> content_hash
            then nullif(lag(fields) over in_turn, fields)
    end as replaced,
    lead(id) over in_turn is null as is_last
from statements
window in_turn as (partition by document_id, part order by fetch_id, id)
