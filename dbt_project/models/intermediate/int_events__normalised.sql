{{ config(
    materialized='incremental',
    indexes=[{'columns': ['document_id']}, {'columns': ['record_id'], 'unique': true}],
    pre_hook="{{ delete_stale('document_id', changed_documents()) }}"
) }}
-- depends_on: {{ ref('stg_events__documents') }}

with records as materialized (
    select
        *,
        -- One page may hold several events, and only the sittings of one title are a series.
        case when count(*) over (partition by document_id) > 1 then {{ name_key('title') }} end as series_key
    from {{ ref('stg_events__records') }}
),

{% for field in ('venue', 'city', 'category') %}
    {{ field }}_names as ({{ usual_names(field, 'records') }}),
{% endfor %}

zones as materialized (
    select distinct on (1)
        {{ ascii_lower('name') }} as written,
        name
    from pg_timezone_names
)

select
    {% for name in (
        'record_id', 'document_id', 'part', 'reading_id', 'site', 'document_key', 'pin', 'is_excluded', 'fetched_at',
        'is_revised', 'defaulted', 'title', 'start_date', 'start_time', 'end_date', 'end_time', 'opening_hours',
        'address', 'postcode', 'latitude', 'longitude', 'price_text', 'booking_url', 'booking_contact', 'audience',
        'description', 'image', 'image_credit', 'url', 'built_at'
    ) %}
        records.{{ name }},
    {% endfor %}
    -- A night that runs into the next day is no range.
    coalesce(records.end_date - records.start_date, 0) > coalesce(
        records.start_time >= coalesce(records.end_time, '00:00'), false
    )::int as is_range,
    zones.name as timezone,
    coalesce(nullif(records.status, 'scheduled'), {{ status_in('records.title') }}, 'scheduled') as status,
    venue_names.name as venue,
    city_names.name as city,
    category_names.name as category,
    records.category as category_text,
    coalesce(least(records.price_min, records.price_max), case when records.is_free then 0 end) as price_min,
    case when records.price_max is not null then greatest(records.price_min, records.price_max) end as price_max,
    coalesce(records.is_free, greatest(records.price_min, records.price_max) = 0) as is_free,
    case records.currency when '€' then 'EUR' when '£' then 'GBP' else upper(records.currency) end as currency,
    case
        when count(*) over (partition by records.document_id, records.series_key) > 1
            then left(md5(records.site || ' ' || records.document_key || ' ' || records.series_key), 16)
    end as series_id
from records
{% for field in ('venue', 'city', 'category') %}
    left join {{ field }}_names on records.{{ field }} = {{ field }}_names.written
{% endfor %}
left join zones on {{ ascii_lower('records.timezone') }} = zones.written
