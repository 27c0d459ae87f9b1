{# The fields of a group come from one record, so that a price is never made of two sources' halves. #}
{% set groups = [
    ['title'], ['start_date'], ['start_time'], ['end_date'], ['end_time'], ['timezone'], ['opening_hours'],
    ['description'], ['category'], ['audience'], ['venue'], ['address'], ['postcode'], ['city'],
    ['latitude', 'longitude'], ['price_min', 'price_max', 'is_free', 'price_text', 'currency'],
    ['booking_url'], ['booking_contact'], ['image', 'image_credit'], ['series_id']
] %}

with records as (
    select
        *,
        case
            when count(*) over (partition by document_id) > 1 then left(md5(site || ' ' || document_key), 16)
        end as series_id
    from {{ ref('stg_events__records') }}
),

ranked as (
    select
        members.cluster_id,
        records.*,
        row_number() over (
            partition by members.cluster_id
            order by records.fields_stated desc, records.site asc, records.document_key asc, records.part asc
        ) as preference
    from records
    inner join {{ ref('events_members') }} as members
        on records.document_id = members.document_id and records.part = members.part
)

select
    cluster_id,
    {% for fields in groups %}
        {% set unstated = fields | join(' is null and ') ~ ' is null' %}
        {% for name in fields %}
            (array_agg({{ name }} order by {{ unstated }}, preference))[1] as {{ name }},
        {% endfor %}
    {% endfor %}
    -- One source that says "cancelled" outweighs those that say nothing.
    (array_agg(status order by status = 'scheduled', preference))[1] as status
from ranked
group by cluster_id
