{{ config(
    materialized='incremental',
    indexes=[{'columns': ['document_id']}, {'columns': ['record_id'], 'unique': true}],
    pre_hook="{{ delete_stale('document_id', changed_documents()) }}"
) }}
-- depends_on: {{ ref('stg_events__documents') }}

with records as materialized (
    select
        *,
        {{ status_in('title') }} as notice,
        -- One page may hold several events, and only the sittings of one title are a series.
        case
            when former_of is null and (was_in_series or count(*) over (partition by document_id) > 1)
                then {{ name_key(without_notice('title')) }}
        end as series_key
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
),

-- A sitting that had taken place was not moved: its page went on to another.
moves as materialized (
    select
        records.record_id,
        records.left_at,
        records.former_of,
        present.record_id is null as is_removed
    from records
    left join records as present on records.former_of = present.record_id
    left join zones on {{ ascii_lower('records.timezone') }} = zones.written
    where
        records.former_of is not null and (
            'postponed' in (records.status, records.notice)
            or (records.left_at at time zone coalesce(zones.name, 'UTC'))::date
            <= coalesce(records.end_date, records.start_date)
        )
),

moved as (
    select
        former_of,
        is_removed,
        max(left_at) as moved_at
    from moves
    group by former_of, is_removed
)

select
    {% for name in (
        'record_id', 'document_id', 'part', 'reading_id', 'site', 'document_key', 'pin', 'is_excluded', 'listed_at',
        'edited_at', 'defaulted', 'title', 'start_date', 'start_time', 'end_date', 'end_time', 'opening_hours',
        'address', 'postcode', 'latitude', 'longitude', 'price_text', 'booking_url', 'booking_contact', 'audience',
        'description', 'image', 'image_credit', 'url', 'former_of', 'moved_to_date', 'moved_to_time', 'built_at'
    ) %}
        records.{{ name }},
    {% endfor %}
    moved.moved_at,
    coalesce(moved.is_removed, false) as is_removed,
    records.notice is not null as has_notice,
    -- A night that runs into the next day is no range.
    coalesce(records.end_date - records.start_date, 0) > coalesce(
        records.start_time >= coalesce(records.end_time, '00:00'), false
    )::int as is_range,
    zones.name as timezone,
    coalesce(nullif(records.status, 'scheduled'), records.notice, 'scheduled') as status,
    venue_names.name as venue,
    city_names.name as city,
    category_names.name as category,
    records.category as category_text,
    coalesce(least(records.price_min, records.price_max), case when records.is_free then 0 end) as price_min,
    case when records.price_max is not null then greatest(records.price_min, records.price_max) end as price_max,
    coalesce(records.is_free, greatest(records.price_min, records.price_max) = 0) as is_free,
    case records.currency when '€' then 'EUR' when '£' then 'GBP' else upper(records.currency) end as currency,
    case
        when bool_or(records.was_in_series) over series or count(*) over series > 1
            then left(md5(
                coalesce((
                    select renamed.first_site from {{ source('glaneur', 'renamed_documents') }} as renamed
                    where renamed.document_id = records.document_id
                ), records.site) || ' ' || records.document_key || ' ' || records.series_key
            ), 16)
    end as series_id
from records
{% for field in ('venue', 'city', 'category') %}
    left join {{ field }}_names on records.{{ field }} = {{ field }}_names.written
{% endfor %}
left join zones on {{ ascii_lower('records.timezone') }} = zones.written
left join moved on coalesce(records.former_of, records.record_id) = moved.former_of
where records.former_of is null or records.record_id in (select moves.record_id from moves)
window series as (partition by records.document_id, records.series_key)
