select
    document_id,
    part,
    reading_id,
    md5(jsonb_build_array(title_key, start_date, sitting, town, place, own_site)::text) as cluster_id
from {{ ref('int_events__completed') }}
