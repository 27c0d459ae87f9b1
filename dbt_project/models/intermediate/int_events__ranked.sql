{{ config(materialized='view') }}
-- Not ephemeral, since dbt would then parse the long SQL of `events` at each build to put this one in it.

with stale as (
    select
        record_id,
        cluster_id
    from {{ ref('int_events__clusters') }}
    where cluster_id is not null and {{ among('cluster_id', stale_clusters()) }}
),

members as (
    select
        clusters.cluster_id,
        records.*,
        {{ authority("'venue' = any(records.defaulted)", 'venues') }} as site_authority
    from stale as clusters
    inner join {{ ref('int_events__normalised') }} as records on clusters.record_id = records.record_id
    left join {{ ref('int_events__venue_sites') }} as venues on records.site = venues.site
    where {{ among('records.record_id', 'select record_id from stale') }}
),

ranked as (
    select
        *,
        row_number() over best_first as preference,
        bool_or(is_range) over best_first and not is_range as is_day_of_range,
        bool_or(moved_at is not null) over best_first as has_moved,
        first_value(start_date) over best_first as best_date,
        nullif(first_value(start_time) over best_first, '00:00') as best_time
    from members
    window best_first as (
        partition by cluster_id
        order by
            is_range desc,
            site_authority desc,
            moved_at desc nulls last,
            -- Within a day, the order in which sites were collected means nothing.
            (listed_at at time zone 'UTC')::date desc,
            num_nonnulls(start_time, end_time, venue, address, price_min, booking_url, description, image) desc,
            -- Ticket sellers write in capitals, and of two times for one event the earlier is the doors'.
            title collate "C" ~ '[a-z]' desc,
            start_time desc nulls last,
            site collate "C" asc,
            document_key collate "C" asc,
            part collate "C" asc
        rows between unbounded preceding and unbounded following
    )
)

select
    cluster_id,
    site,
    site_authority,
    defaulted,
    edited_at,
    has_notice,
    {% for group in field_groups() %}{% for name in group %}
        {{ name }},
    {% endfor %}{% endfor %}
    preference::int as preference,
    is_day_of_range,
    case
        when is_day_of_range or has_moved and start_date <> best_date then 'other day'
        when has_moved and nullif(start_time, '00:00') <> best_time then 'other time'
        else 'same'
    end as sitting
from ranked
