{{ config(materialized='view') }}

select
    document_id,
    part,
    reading_id,
    cluster_id
from {{ ref('int_events__clusters') }}
where cluster_id is not null
