{{ config(
    materialized='incremental', unique_key='record_id',
    indexes=[
        {'columns': ['record_id']}, {'columns': ['document_id']}, {'columns': ['cluster_id']}, {'columns': ['built_at']}
    ]
) }}
-- depends_on: {{ ref('stg_events__documents') }}

with today as materialized (
    select * from {{ ref('int_events__followed') }}
),

known as (
    {% if is_incremental() %}
        select * from {{ this }}
        where {{ among('document_id', changed_documents()) }} or {{ among('record_id', 'select record_id from today') }}
    {% else %}
        select * from today
        where false
    {% endif %}
)

select
    coalesce(today.record_id, known.record_id) as record_id,
    coalesce(today.document_id, known.document_id) as document_id,
    today.part,
    today.reading_id,
    today.length_in_days,
    today.cluster_id,
    known.cluster_id as former_cluster_id,
    {{ this_build() }} as built_at
from today
full join known on today.record_id = known.record_id
