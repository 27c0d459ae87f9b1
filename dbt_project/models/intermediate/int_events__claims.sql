{{ config(materialized='ephemeral') }}

with former_matches as (
    select
        record_id,
        former_id
    from {{ ref('int_events__matches') }}
    where
        score = {{ former_match() }}
        and {{ among('record_id', 'select record_id from ' ~ ref('int_events__neighbours')) }}
),

clustered as materialized (
    select * from {{ ref('int_events__anchored') }}
    where
        anchor_id in (
            select anchored.anchor_id from {{ ref('int_events__anchored') }} as anchored
            inner join former_matches on anchored.record_id = former_matches.record_id
        )
),

-- Only its former sittings are left of a removed record, and each tells where it went.
sittings as (
    select
        *,
        coalesce(former_of, record_id) as owner_id
    from {{ ref('int_events__keyed') }}
    where
        record_id = any(array(
            select clustered.record_id from clustered
            union all
            select former_matches.former_id from former_matches
        ))
        and (former_of is null or is_removed)
)

select distinct on (sittings.owner_id)
    sittings.owner_id as record_id,
    coalesce(clustered.anchor_id, sittings.owner_id) as anchor_id,
    clustered.cluster_id,
    sittings.document_id,
    sittings.site,
    sittings.is_removed,
    sittings.is_range,
    case when sittings.is_removed then sittings.moved_to_date else sittings.start_date end as start_date,
    case when sittings.is_removed then sittings.moved_to_minute else sittings.start_minute end as start_minute,
    {{ authority('sittings.declares_venue', 'venues') }} as authority,
    coalesce(sittings.moved_at, '-infinity') as moved_at,
    coalesce(sittings.moved_at, sittings.listed_at) as stated_since
from sittings
left join clustered on sittings.owner_id = clustered.record_id
left join {{ ref('int_events__venue_sites') }} as venues on sittings.site = venues.site
order by sittings.owner_id, sittings.record_id
