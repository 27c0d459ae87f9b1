{{ config(
    materialized='incremental',
    indexes=[
        {'columns': ['record_id']}, {'columns': ['document_id']}, {'columns': ['is_doubtful', 'document_id']},
        {'columns': ['score']}, {'columns': ['built_at']}
    ],
    pre_hook="{{ lapse_matches(documents_to_match()) }}"
) }}
-- depends_on: {{ ref('stg_events__documents') }}
-- depends_on: {{ ref('int_events__crowded_blocks') }}

with matches as materialized (
    select
        *,
        coalesce(former_of, other_former_of) is not null as is_former,
        case when titles = 'same' then 400 else 300 * shared_words / greatest(shared_words + other_words, 1) end
        + case times when 'same' then 400 when 'unknown' then 50 when 'inside' then 0 else 190 - minutes_apart end
        + case places when 'same' then 200 when 'within' then 150 else 0 end as score,
        -- The less the titles agree, the more the time and the place must.
        case
            when same_page and times = 'same' then true
            when places = 'different' or titles in ('different', 'related') then false
            when places = 'unknown' then times = 'same' and titles = 'same'
            when places = 'town' and titles = 'same' then times in ('same', 'near', 'unknown')
            when places = 'town' then titles in ('within', 'narrower') and times = 'same' and shared_words >= 2
            when titles in ('same', 'shortened') then true
            when titles = 'narrower' and shared_words < 2 then times = 'same' and not same_site
            when times = 'same' and same_site
                then titles <> 'overlapping' and (same_end is not false or shared_words >= 3 * other_words)
            when times = 'same' then titles <> 'overlapping' or same_end or shared_words > other_words
            when titles = 'narrower' and minutes_apart > 30 and shared_words < 3 then false
            when titles in ('within', 'narrower') and not same_site
                then times = 'near' or times = 'unknown' and 3 * shared_words >= other_words
        end as is_match,
        -- Two wordings of one time and place may both belong with a third.
        titles in ('overlapping', 'related') and times = 'same' and not same_site
        and places in ('same', 'within') and has_parts as fits,
        not same_site and case
            when places = 'different' or titles = 'different' or times = 'inside' then false
            when places in ('same', 'within') then titles <> 'related' or times = 'same'
            else titles in ('same', 'within', 'close')
        end as is_alike
    from {{ ref('int_events__compared') }}
)

select
    coalesce(side.former_of, side.record_id) as record_id,
    side.document_id,
    coalesce(side.other_former_of, side.other_id) as other_id,
    side.other_document_id,
    case when side.former_of is not null then side.record_id end as former_id,
    case when side.other_former_of is not null then side.other_id end as other_former_id,
    matches.minutes_apart,
    matches.titles,
    matches.times,
    matches.places,
    matches.same_page,
    case
        -- People have put each in a group of its own, so only they can join them.
        when matches.pinned_apart then -1
        when matches.is_former then {{ former_match() }}
        when matches.is_match then matches.score
        when matches.fits then 0
        else -1
    end as score,
    matches.is_match is not true or matches.pinned_apart
    or matches.times in ('unknown', 'near', 'loose') as is_doubtful,
    {{ this_build() }} as built_at
from matches,
    lateral (
        values
            (
                matches.record_id, matches.document_id, matches.former_of,
                matches.other_id, matches.other_document_id, matches.other_former_of
            ),
            (
                matches.other_id, matches.other_document_id, matches.other_former_of,
                matches.record_id, matches.document_id, matches.former_of
            )
    ) as side (record_id, document_id, former_of, other_id, other_document_id, other_former_of)
where
    matches.is_match and not (matches.is_former and matches.pinned_apart)
    or not matches.is_former and (matches.fits or matches.is_alike)
