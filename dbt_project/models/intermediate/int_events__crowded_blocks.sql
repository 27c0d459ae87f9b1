{{ config(materialized='incremental', unique_key='block', indexes=[{'columns': ['block']}]) }}

with was_crowded as (
    {% if is_incremental() %}
        select block from {{ this }}
        where is_crowded
    {% else %}
        select 0::bigint as block
        where false
    {% endif %}
),

-- Only a record of this build can fill a block, and only a full block can thin out.
unsure as (
    select block from {{ ref('int_events__entries') }}
    where {{ among('document_id', changed_documents()) }}
    union all
    select block from was_crowded
),

counted as (
    select
        block,
        count(*) > {{ block_limit('block') }} as is_crowded
    from {{ ref('int_events__entries') }}
    where {{ among('block', 'select block from unsure') }}
    group by block
)

select
    coalesce(counted.block, was_crowded.block) as block,
    coalesce(counted.is_crowded, false) as is_crowded,
    array(
        select entries.document_id from {{ ref('int_events__entries') }} as entries
        where entries.block = counted.block
    ) as document_ids,
    {{ this_build() }} as built_at
from counted
full join was_crowded on counted.block = was_crowded.block
where coalesce(counted.is_crowded, false) <> (was_crowded.block is not null)
