{{ config(materialized='ephemeral') }}

with changed_documents as not materialized (
    select * from {{ ref('stg_events__documents') }}
    where built_at = {{ this_build() }}
),

-- Capturing the same bytes anew, as a replay does, is no revision.
first_captures as (
    select distinct on (captures.document_id, captures.fetch_id)
        captures.document_id,
        captures.fetch_id,
        captures.content_hash
    from {{ source('glaneur', 'captures') }} as captures
    inner join changed_documents as changed
        on captures.document_id = changed.document_id and captures.fetch_id <= changed.fetch_id
    where {{ among('captures.document_id', changed_documents()) }}
    order by captures.document_id, captures.fetch_id, captures.id
),

contents as (
    select
        document_id,
        min(fetch_id) as fetch_id
    from first_captures
    group by document_id, content_hash
),

revised as (
    select
        document_id,
        (array_agg(fetch_id order by fetch_id))[2] as fetch_id
    from contents
    group by document_id
)

select
    hashtextextended(changed.site || ' ' || changed.document_key || ' ' || records.part, 0) as record_id,
    changed.document_id,
    records.part,
    records.stated_in as reading_id,
    changed.site,
    changed.document_key,
    changed.url,
    (changed.pins ->> records.part)::bigint as pin,
    changed.is_excluded,
    -- A record that stands in for one that waits keeps its own time, and so its rank among the sources.
    case
        when records.earlier_fetch_id is null then fetches.fetched_at
        else (
            select earlier.fetched_at from {{ source('glaneur', 'fetches') }} as earlier
            where earlier.id = records.earlier_fetch_id
        )
    end as fetched_at,
    coalesce(revised.fetch_id <= coalesce(records.earlier_fetch_id, changed.fetch_id), false) as is_revised,
    array_remove(array[
        {% for name in ('venue', 'address', 'postcode', 'city', 'timezone', 'category') %}
            case when records.evidence #>> '{ {{- name -}} ,from}' = 'connector' then '{{ name }}' end,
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
from changed_documents as changed
inner join {{ source('glaneur', 'fetches') }} as fetches on changed.fetch_id = fetches.id
inner join {{ source('glaneur', 'records') }} as records on changed.reading_id = records.reading_id
left join revised on changed.document_id = revised.document_id
cross join lateral jsonb_to_record(records.fields) as said ({{ record_columns() }})
where
    {{ among('fetches.id', 'select fetch_id from changed_documents') }}
    and {{ among('records.reading_id', 'select reading_id from changed_documents') }}
