{{ config(
    materialized='incremental', incremental_strategy='delete+insert', unique_key='document_id',
    pre_hook="set local enable_nestloop = on"
) }}

with pins as (
    select
        document_id,
        jsonb_object_agg(part, pin) as pins
    from {{ source('glaneur', 'pinned_records') }}
    where dataset = 'events'
    group by document_id
),

today as (
    select
        readings.document_id,
        readings.id as reading_id,
        readings.fetch_id,
        readings.site,
        readings.key as document_key,
        readings.url,
        pins.pins,
        excluded.site is not null as is_excluded
    from {{ source('glaneur', 'current_readings') }} as readings
    left join pins on readings.document_id = pins.document_id
    left join {{ source('glaneur', 'excluded_sites') }} as excluded
        on readings.dataset = excluded.dataset and readings.site = excluded.site
    where readings.dataset = 'events'
)

{% if is_incremental() %}
    -- A comparison, and not a high-water mark: a document can vanish, or go back to an older reading.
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
    full join {{ this }} as known on today.document_id = known.document_id
    where
        (today.reading_id, today.document_key, today.url, today.pins, today.is_excluded)
        is distinct from (known.reading_id, known.document_key, known.url, known.pins, known.is_excluded)
{% else %}
    select
        *,
        {{ this_build() }} as built_at
    from today
{% endif %}
