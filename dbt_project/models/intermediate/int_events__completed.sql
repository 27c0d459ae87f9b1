-- A record that leaves its town, venue or time unsaid takes it from the others of the same title and day.
-- It does so only where they offer a single choice, so that a vague record never joins two events.

with with_town as (
    select
        *,
        case
            when venue_key is not null then {{ own_or_sole('city_key', 'same_venue') }}
            when start_time is not null then {{ own_or_sole('city_key', 'same_time') }}
            else city_key
        end as town
    from {{ ref('int_events__keyed') }}
    window
        same_venue as (partition by title_key, start_date, venue_key),
        same_time as (partition by title_key, start_date, start_time)
),

with_place as (
    select
        *,
        case
            when town is not null then {{ own_or_sole('venue_key', 'same_town') }}
            when start_time is not null then {{ own_or_sole('venue_key', 'same_time') }}
            else venue_key
        end as place
    from with_town
    window
        same_town as (partition by title_key, start_date, town),
        same_time as (partition by title_key, start_date, start_time, town)
)

select
    document_id,
    part,
    reading_id,
    title_key,
    start_date,
    town,
    place,
    {{ own_or_sole('start_time', 'same_place') }} as sitting,
    -- With neither a place nor a time, a shared title is too little to join two sites on.
    case when coalesce(town, place) is null and start_time is null then site end as own_site
from with_place
window same_place as (partition by title_key, start_date, town, place, coalesce(town, place, site))
