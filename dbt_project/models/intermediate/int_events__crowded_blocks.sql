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

counted as (
    select
        block,
        array_agg(document_id) as document_ids,
        count(*) > {{ block_limit('block') }} as is_crowded
    from entries
    {% if is_incremental() %}
        -- Only a record of this build can fill a block, and only a full block can thin out.
        where block in (
            select fresh.block from entries as fresh
            where fresh.built_at = {{ this_build() }}
            union
            select was_crowded.block from was_crowded
        )
    {% endif %}
    group by block
)

select
    coalesce(counted.block, was_crowded.block) as block,
    coalesce(counted.is_crowded, false) as is_crowded,
    counted.document_ids,
    {{ this_build() }} as built_at
from counted
full join was_crowded on counted.block = was_crowded.block
where coalesce(counted.is_crowded, false) <> (was_crowded.block is not null)
