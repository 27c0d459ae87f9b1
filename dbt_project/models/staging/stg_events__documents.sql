{{ config(
    materialized='incremental', unique_key='document_id',
    indexes=[{'columns': ['document_id']}, {'columns': ['built_at']}],
    pre_hook="set local enable_nestloop = on"
) }}

{% set touched %}
    select document_id from {{ source('glaneur', 'touched_documents') }} where dataset = 'events' and taken
{% endset %}

with pins as (
    select
        document_id,
        jsonb_object_agg(part, pin) as pins
    from {{ source('glaneur', 'pinned_records') }}
    where dataset = 'events'
    group by document_id
),

-- The current readings need nested loops, so nothing is joined to them that could become one.
today as (
    select
        readings.document_id,
        readings.id as reading_id,
        readings.fetch_id,
        readings.site,
        readings.key as document_key,
        readings.url,
        (select jsonb_object_agg(pins.document_id, pins.pins) from pins) -> readings.document_id::text as pins,
        readings.site in (
            select excluded.site from {{ source('glaneur', 'excluded_sites') }} as excluded
            where excluded.dataset = 'events'
        ) as is_excluded
    from {{ source('glaneur', 'current_readings') }} as readings
    where
        readings.dataset = 'events'
        {% if is_incremental() %} and {{ among('readings.document_id', touched) }} {% endif %}
),

known as (
    {% if is_incremental() %}
        select document_id from {{ this }}
        where {{ among('document_id', touched) }}
    {% else %}
        select 0::bigint as document_id
        where false
    {% endif %}
)

select
    coalesce(today.document_id, known.document_id) as document_id,
    today.reading_id,
    today.fetch_id,
    today.site,
    today.document_key,
    today.url,
    today.pins,
    today.is_excluded,
    {{ this_build() }} as built_at
from today
full join known on today.document_id = known.document_id
