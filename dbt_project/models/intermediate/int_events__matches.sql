{{ config(
    materialized='incremental', incremental_strategy='append', indexes=[{'columns': ['record_id']}],
    pre_hook="{{ lapse_matches(documents_to_match()) }}"
) }}
-- depends_on: {{ ref('stg_events__documents') }}
-- depends_on: {{ ref('int_events__crowded_blocks') }}

with matches as (
    select
        *,
        case when titles = 'same' then 400 else 300 * shared_words / greatest(shared_words + other_words, 1) end
        + case times when 'same' then 400 when 'unknown' then 50 when 'inside' then 0 else 190 - minutes_apart end
        + case places when 'same' then 200 when 'within' then 150 else 0 end as score
    from {{ ref('int_events__compared') }}
    -- The less the titles agree, the more the time and the place must.
    where case
        when same_page and times = 'same' then true
        when places = 'different' or titles = 'different' then false
        when places = 'unknown' then times = 'same' and titles = 'same'
        when places = 'town' and titles = 'same' then times in ('same', 'near', 'unknown')
        when places = 'town' then titles = 'within' and times = 'same' and shared_words >= 2
        when titles = 'same' then true
        when times = 'same' and same_site
            then titles <> 'overlapping' and (same_end is not false or shared_words >= 3 * other_words)
        when times = 'same' then titles <> 'overlapping' or same_end or shared_words > other_words
        when titles = 'within' and not same_site
            then times = 'near' or times = 'unknown' and 3 * shared_words >= other_words
    end
)

select
    side.record_id,
    side.document_id,
    side.other_id,
    side.other_document_id,
    matches.score,
    {{ this_build() }} as built_at
from matches, lateral (
    values
        (matches.record_id, matches.document_id, matches.other_id, matches.other_document_id),
        (matches.other_id, matches.other_document_id, matches.record_id, matches.document_id)
) as side (record_id, document_id, other_id, other_document_id)
