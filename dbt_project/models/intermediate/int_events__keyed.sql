select
    document_id,
    part,
    reading_id,
    site,
    start_date,
    start_time,
    coalesce({{ name_key('title') }}, title) as title_key,
    -- Some sites follow the venue's name with its address.
    {{ name_key("split_part(venue, ',', 1)") }} as venue_key,
    {{ name_key('city') }} as city_key
from {{ ref('stg_events__records') }}
