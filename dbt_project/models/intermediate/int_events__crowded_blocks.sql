{{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='block') }}

with entries as not materialized (
    select
        document_id,
        built_at,
        unnest(blocks) as block
    from {{ ref('int_events__keyed') }}
),

was_crowded as (
    {% if is_incremental() %}
        select block from {{ this }}
        where is_crowded
    {% else %}
        select 0::bigint as block
        where false
    {% endif %}
),

-- Only a record of this build can fill a block, and only a full block can thin out.
watched as materialized (
    select block from entries
    where built_at = {{ this_build() }}
    union
    select block from was_crowded
)

select
    watched.block,
    count(entries.document_id) > {{ block_limit('watched.block') }} as is_crowded,
    array_agg(entries.document_id) as document_ids,
    {{ this_build() }} as built_at
from watched
left join entries on watched.block = entries.block
group by watched.block
having
    (count(entries.document_id) > {{ block_limit('watched.block') }})
    <> (watched.block in (select was_crowded.block from was_crowded))
