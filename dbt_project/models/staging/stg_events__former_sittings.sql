{{ config(materialized='ephemeral') }}

select distinct on (edits.document_id, edits.part, edits.replaced ->> 'start_date', edits.replaced ->> 'start_time')
    edits.document_id,
    edits.part,
    edits.reading_id,
    edits.replaced as fields,  -- noqa: RF04
    edits.fetched_at as left_at,
    (latest.fields ->> 'start_date')::date as moved_to_date,
    latest.fields ->> 'start_time' as moved_to_time
from {{ ref('stg_events__history') }} as edits
inner join {{ ref('stg_events__history') }} as latest
    on edits.document_id = latest.document_id and edits.part = latest.part and latest.is_last
where
    edits.replaced is not null
    and {{ is_move('edits.replaced', 'edits.fields') }}
    and {{ is_move('edits.replaced', 'latest.fields') }}
order by
    edits.document_id asc,
    edits.part asc,
    edits.replaced ->> 'start_date' asc,
    edits.replaced ->> 'start_time' asc,
    edits.fetched_at desc,
    edits.reading_id desc
