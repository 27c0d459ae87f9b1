-- Fails if a record was lost or doubled on its way to the marts, or a cluster has no event.

with members as (
    select
        count(part) as records,
        count(distinct cluster_id collate "C") as clusters
    from {{ ref('int_events__clusters') }}
)

select * from members
where
    records <> (select count(*) - count(known.former_of) from {{ ref('int_events__normalised') }} as known)
    or clusters <> (select count(*) from {{ ref('events') }})
