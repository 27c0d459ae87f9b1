{{ config(materialized='ephemeral') }}

with pairs as materialized (
    select
        a.record_id,
        a.document_id,
        b.record_id as other_id,
        b.document_id as other_document_id,
        a.former_of,
        b.former_of as other_former_of,
        a.site = b.site as same_site,
        coalesce(a.pin <> b.pin, false) as pinned_apart,
        coalesce(abs(a.start_minute - b.start_minute), 0) as minutes_apart,
        {{ compare_times() }} as times,
        {{ compare_places() }} as places,
        a.end_minute = b.end_minute as same_end,
        a.heading = b.heading as same_heading,
        a.has_parts,
        b.has_parts as other_has_parts,
        {{ share_a_page() }} as same_page,
        a.spelling = b.spelling or a.title_key = b.title_key as same_spelling,
        a.short_key = b.title_key or b.short_key = a.title_key as is_shortened,
        {{ own_words('a', 'b') }} as own,
        {{ own_words('b', 'a') }} as theirs,
        length({{ without('a.title_words', 'a.wrapping || b.wrapping') }}) as words,
        (not {{ within('a.marks', 'b.marks') }})::int + (not {{ within('b.marks', 'a.marks') }})::int as marked
    from {{ ref('int_events__candidates') }} as candidates
    inner join {{ ref('int_events__keyed') }} as a on candidates.record_id = a.record_id
    inner join {{ ref('int_events__keyed') }} as b on candidates.other_id = b.record_id
    where
        {{ among('a.record_id', 'select record_id from ' ~ ref('int_events__candidates')) }}
        and {{ among('b.record_id', 'select other_id from ' ~ ref('int_events__candidates')) }}
        and a.document_id <> b.document_id
        -- What a site lists on a date that it has left is another sitting.
        and (a.site <> b.site or coalesce(a.former_of, b.former_of) is null)
        and {{ compare_times() }} <> 'different'
)

select
    record_id,
    document_id,
    other_id,
    other_document_id,
    former_of,
    other_former_of,
    same_site,
    pinned_apart,
    same_end,
    same_page and marked < 2 as same_page,
    has_parts or other_has_parts as has_parts,
    minutes_apart,
    times,
    places,
    words - length(own) as shared_words,
    length(own) + length(theirs) as other_words,
    case
        when marked = 2 or marked = 1 and same_site then 'different'
        when same_spelling then 'same'
        when words > length(own) and length(own) + length(theirs) = 0 then 'same'
        when is_shortened and times = 'inside' and marked = 0 then 'shortened'
        when words > length(own) and least(length(own), length(theirs)) = 0
            then case
                when marked > 0 then 'close'
                when length(own) > 0 and not has_parts or length(theirs) > 0 and not other_has_parts then 'narrower'
                else 'within'
            end
        when
            times = 'same' and places in ('same', 'within') and (same_end or not same_site) and (
                {{ is_described('pairs.record_id', 'pairs.other_id', 'own') }}
                or {{ is_described('pairs.other_id', 'pairs.record_id', 'theirs') }}
            ) then 'described'
        when marked > 0 or {{ spelled('own') }} ~ '[0-9]' and {{ spelled('theirs') }} ~ '[0-9]' then 'different'
        when {{ misspelt(spelled('own'), spelled('theirs')) }} then 'close'
        when same_heading then 'different'
        when words - length(own) >= greatest(2, least(length(own), length(theirs))) then 'overlapping'
        when words > length(own) then 'related'
        else 'different'
    end as titles
from pairs
