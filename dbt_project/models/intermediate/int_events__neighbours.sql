with recursive touched (record_id) as (
    select record_id from {{ ref('int_events__matches') }}
    where built_at = {{ this_build() }} and score is distinct from -1
    union
    -- Who follows whom after a move depends on which site is the venue's.
    select record_id from {{ ref('int_events__matches') }}
    where
        score = {{ former_match() }}
        and exists (
            select from {{ ref('int_events__venue_sites') }} as sites
            where sites.built_at = {{ this_build() }}
        )
    union
    -- A join would read all the matches again at each step.
    select
        unnest(array(
            select matches.other_id from {{ ref('int_events__matches') }} as matches
            where matches.record_id = touched.record_id and matches.score is distinct from -1
        )) as record_id
    from touched
)

select
    touched.record_id,
    matches.other_id,
    matches.score,
    other.pin,
    other.is_range,
    other.start_date,
    other.last_date
from touched
left join {{ ref('int_events__matches') }} as matches
    on
        touched.record_id = matches.record_id and matches.score >= 0
        and {{ among('matches.record_id', 'table touched') }}
left join {{ ref('int_events__keyed') }} as other
    on matches.other_id = other.record_id and {{ among('other.record_id', 'table touched') }}
