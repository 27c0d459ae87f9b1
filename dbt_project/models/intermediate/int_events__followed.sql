{{ config(materialized='ephemeral') }}
-- A stale copy joins its leader's cluster, and is in none once the leader has been removed.

with recursive records as not materialized (
    select * from {{ ref('int_events__anchored') }}
),

copies as materialized (
    select
        copies.*,
        records.cluster_id,
        records.cluster_id like 'pin %' as is_pinned
    from {{ ref('int_events__stale_copies') }} as copies
    inner join records on copies.record_id = records.record_id
),

-- A leader may be a copy in its turn.
chains (record_id, leader_id, steps) as (
    select
        record_id,
        leader_id,
        1 as steps
    from copies
    union all
    select
        chains.record_id,
        copies.leader_id,
        chains.steps + 1 as steps
    from chains
    inner join copies on chains.leader_id = copies.record_id and not copies.is_pinned
    where chains.steps < 4
),

destinations as materialized (
    select distinct on (copies.record_id)
        copies.*,
        leaders.cluster_id as destination
    from copies
    inner join chains on copies.record_id = chains.record_id
    left join records as leaders on chains.leader_id = leaders.record_id
    order by copies.record_id asc, chains.steps desc
),

-- What a person has merged or split stays put, so there the leader comes to its copy.
drawn_to_pins as (
    select
        destination,
        min(cluster_id) as cluster_id
    from destinations
    where is_pinned and destination not like 'pin %'
    group by destination
),

followed as (
    select
        records.*,
        case when moves.record_id is null then records.cluster_id else moves.destination end as destination
    from records
    left join destinations as moves on records.record_id = moves.record_id and not moves.is_pinned
)

select
    followed.record_id,
    followed.document_id,
    followed.part,
    followed.reading_id,
    followed.length_in_days,
    coalesce(drawn_to_pins.cluster_id, followed.destination) as cluster_id
from followed
left join drawn_to_pins on followed.destination = drawn_to_pins.destination
