{{ config(materialized='ephemeral') }}

with changed_documents as not materialized (
    select * from {{ ref('stg_events__documents') }}
    where built_at = {{ this_build() }}
),

lives as (
    select
        document_id,
        part,
        min(fetched_at) as listed_at,
        bool_or(in_series) as was_in_series
    from {{ ref('stg_events__history') }}
    group by document_id, part
),

edits as (
    select
        history.document_id,
        history.part,
        jsonb_object_agg(
            {{ group_of('said.key') }}, date_part('epoch', history.fetched_at)::bigint
            order by history.fetched_at
        ) as edited_at
    from {{ ref('stg_events__history') }} as history, jsonb_each(history.fields) as said
    where history.replaced is not null and said.value <> coalesce(history.replaced -> said.key, 'null')
    group by history.document_id, history.part
),

sittings as (
    select
        changed.document_id,
        records.part,
        records.stated_in as reading_id,
        records.fields,
        records.evidence,
        fetches.fetched_at,
        null::timestamptz as left_at,
        null::date as moved_to_date,
        null::text as moved_to_time
    from changed_documents as changed
    inner join {{ source('glaneur', 'fetches') }} as fetches on changed.fetch_id = fetches.id
    inner join {{ source('glaneur', 'records') }} as records on changed.reading_id = records.reading_id
    where
        {{ among('fetches.id', 'select fetch_id from changed_documents') }}
        and {{ among('records.reading_id', 'select reading_id from changed_documents') }}
    union all
    select
        former.document_id,
        former.part,
        former.reading_id,
        former.fields,
        (
            select moved.evidence from {{ source('glaneur', 'records') }} as moved
            where moved.reading_id = former.reading_id and moved.part = former.part
        ) as evidence,
        former.left_at as fetched_at,
        former.left_at,
        former.moved_to_date,
        former.moved_to_time
    from {{ ref('stg_events__former_sittings') }} as former
)

{% set name_of_record = "changed.site || ' ' || changed.document_key || ' ' || sittings.part" %}
select
    hashtextextended(
        {{ name_of_record }}
        || case when sittings.left_at is null then '' else concat(' @', said.start_date, said.start_time) end, 0
    ) as record_id,
    case when sittings.left_at is not null then hashtextextended({{ name_of_record }}, 0) end as former_of,
    changed.document_id,
    {% for name in ('part', 'reading_id', 'left_at', 'moved_to_date', 'moved_to_time') %}
        sittings.{{ name }},
    {% endfor %}
    changed.site,
    changed.document_key,
    changed.url,
    (changed.pins ->> sittings.part)::bigint as pin,
    changed.is_excluded,
    coalesce(lives.listed_at, sittings.fetched_at) as listed_at,
    coalesce(lives.was_in_series, false) as was_in_series,
    edits.edited_at,
    array_remove(array[
        {% for name in ('venue', 'address', 'postcode', 'city', 'timezone', 'category') %}
            case when sittings.evidence #>> '{ {{- name -}} ,from}' = 'connector' then '{{ name }}' end,
        {% endfor %}
        null
    ], null) as defaulted,
    {% for name in ('title', 'venue', 'address', 'city', 'category') %}
        {{ tidy('said.' ~ name) }} as {{ name }},
    {% endfor %}
    {% for name in ('description', 'price_text', 'opening_hours', 'audience', 'image_credit') %}
        {{ repair('said.' ~ name) }} as {{ name }},
    {% endfor %}
    {% for name in (
        'start_date', 'start_time', 'end_date', 'end_time', 'timezone', 'status', 'postcode', 'latitude', 'longitude',
        'price_min', 'price_max', 'currency', 'is_free', 'booking_url', 'booking_contact', 'image'
    ) %}
        said.{{ name }},
    {% endfor %}
    changed.built_at
from sittings
inner join changed_documents as changed on sittings.document_id = changed.document_id
left join lives on sittings.document_id = lives.document_id and sittings.part = lives.part
left join edits on sittings.document_id = edits.document_id and sittings.part = edits.part
cross join lateral jsonb_to_record(sittings.fields) as said ({{ record_columns() }})
