{{ config(materialized='view') }}
-- Not ephemeral, since dbt would then parse the long SQL of `events` at each build to put this one in it.

with stale as (
    select
        record_id,
        cluster_id
    from {{ ref('int_events__clusters') }}
    where {{ among('cluster_id', stale_clusters()) }}
),

members as (
    select
        clusters.cluster_id,
        records.*,
        -- A connector that declares a venue is that venue's.
        case when 'venue' = any(records.defaulted) then 2 else coalesce(venues.authority, 0) end as site_authority
    from stale as clusters
    inner join {{ ref('int_events__normalised') }} as records on clusters.record_id = records.record_id
    left join {{ ref('int_events__venue_sites') }} as venues on records.site = venues.site
    where {{ among('records.record_id', 'select record_id from stale') }}
)

select
    *,
    -- Where a range has taken in its days, the dates, times and status are the range's.
    is_range or not bool_or(is_range) over (partition by cluster_id) as in_schedule,
    row_number() over (
        partition by cluster_id
        order by
            site_authority desc,
            -- Within a day, the order in which sites were collected means nothing, but an edit is news.
            (fetched_at at time zone 'UTC')::date desc,
            case when is_revised then fetched_at end desc nulls last,
            num_nonnulls(start_time, end_time, venue, address, price_min, booking_url, description, image) desc,
            is_range desc,
            -- Ticket sellers write in capitals, and of two times for one event the earlier is the doors'.
            title collate "C" ~ '[a-z]' desc,
            start_time desc nulls last,
            site collate "C" asc,
            document_key collate "C" asc,
            part collate "C" asc
    )::int as preference
from members
