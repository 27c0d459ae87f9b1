{{ config(materialized='view') }}

select
    document_id,
    part,
    reading_id,
    cluster_id,
    -- A range keeps its id, however many of its days leave it.
    1 + 10 * least(length_in_days, 1000) as weight
from {{ ref('int_events__clusters') }}
where cluster_id is not null
