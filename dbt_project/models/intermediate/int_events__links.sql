{{ config(materialized='ephemeral') }}
-- Two records are rivals if a third matches both, they share a day, and they neither match nor fit each other.
-- The third keeps only the better of the two, and neither on a tie. So no chain of matches joins two events.

with neighbours as not materialized (
    select * from {{ ref('int_events__neighbours') }}
    where score > 0
),

rivalries as materialized (
    select
        one.record_id,
        one.other_id,
        one.score <= rival.score as is_beaten,
        one.score = rival.score and not one.is_range and not rival.is_range as splits_a_day
    from neighbours as one
    inner join neighbours as rival on one.record_id = rival.record_id and one.other_id <> rival.other_id
    where
        one.start_date <= rival.last_date and rival.start_date <= one.last_date
        and not coalesce(one.pin = rival.pin, false)
        and not exists (
            select from {{ ref('int_events__neighbours') }} as third
            where third.record_id = one.other_id and third.other_id = rival.other_id
        )
),

broken as (
    select
        record_id,
        other_id
    from rivalries
    where is_beaten
    union
    -- A range with two sittings on one day is a run of performances, and takes in none of its other days either.
    select
        record_id,
        other_id
    from neighbours
    where
        not is_range
        and record_id in (
            select rivalries.record_id from rivalries
            where rivalries.splits_a_day
        )
        and record_id in (
            select ranges.other_id from neighbours as ranges
            where ranges.is_range
        )
)

select neighbours.* from neighbours
left join broken as here on neighbours.record_id = here.record_id and neighbours.other_id = here.other_id
left join broken as there on neighbours.record_id = there.other_id and neighbours.other_id = there.record_id
where here.record_id is null and there.record_id is null
