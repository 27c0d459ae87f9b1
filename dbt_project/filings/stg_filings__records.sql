{{ config(materialized='ephemeral') }}

select
    document_id,
    part,
    reading_id,
    fetched_at,
    fields,
    -- Only the regulator's own number makes two records one line: equal values never do.
    coalesce(
        (fields ->> 'regulator') || ' ' || (fields ->> 'filing'), 'document ' || document_id
    ) || '/' || (fields ->> 'line') as cluster_id,
    coalesce(fields ->> 'filing', key) as filing_name
from {{ source('glaneur', 'current_records') }}
where dataset = 'filings'
