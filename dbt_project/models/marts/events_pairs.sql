{{ config(materialized='view') }}

select
    matches.document_id,
    one.part,
    matches.other_document_id,
    other.part as other_part,
    matches.is_doubtful,
    matches.score > 0 as is_match,
    jsonb_strip_nulls(jsonb_build_object(
        'titles', matches.titles, 'times', matches.times, 'places', matches.places,
        'pages', case when matches.same_page then 'same' end
    )) as reasons
from {{ ref('int_events__matches') }} as matches
inner join {{ ref('int_events__clusters') }} as one on matches.record_id = one.record_id
inner join {{ ref('int_events__clusters') }} as other on matches.other_id = other.record_id
where matches.score >= -1
