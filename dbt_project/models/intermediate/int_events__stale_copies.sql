{{ config(materialized='ephemeral') }}
-- Two sites that once gave one sitting, and now differ, still speak of one event. The weaker claim follows the other.

with claims as not materialized (
    select * from {{ ref('int_events__claims') }}
),

pairs as materialized (
    select
        one.*,
        matches.former_id is not null as has_left_too,
        matches.other_former_id,
        case when matches.times in ('unknown', 'inside') then 1440 else matches.minutes_apart end as gap,
        {% for name in (
            'record_id', 'anchor_id', 'site', 'is_removed', 'is_range', 'start_date', 'start_minute', 'authority'
        ) %}
            leader.{{ name }} as leader_{{ name }},
        {% endfor %}
        leader.moved_at as leader_moved_at
    from {{ ref('int_events__matches') }} as matches
    inner join claims as one on matches.record_id = one.record_id
    inner join claims as leader on matches.other_id = leader.record_id
    where
        matches.score = {{ former_match() }}
        and matches.record_id = any(array(select claims.record_id from claims))
),

-- How a cluster stands against another site: by the venue's own word, then by the latest move.
standings as materialized (
    select
        sides.anchor_id,
        sides.leader_site as against,
        max(claims.authority) as authority,
        max(claims.moved_at) as moved_at
    from pairs as sides
    inner join claims on sides.anchor_id = claims.anchor_id and sides.leader_site <> claims.site
    group by sides.anchor_id, sides.leader_site
),

-- Of a site's two sittings near a former one, only the nearer was its copy.
other_sittings as materialized (
    select
        pairs.anchor_id,
        pairs.other_former_id
    from pairs
    inner join pairs as nearer on pairs.other_former_id = nearer.other_former_id and pairs.site = nearer.site
    where nearer.gap < pairs.gap and nearer.anchor_id <> pairs.anchor_id
),

outranked as (
    select
        pairs.*,
        own.authority as own_authority,
        own.authority = theirs.authority as is_among_equals,
        theirs.moved_at as their_move
    from pairs
    inner join standings as own on pairs.anchor_id = own.anchor_id and pairs.leader_site = own.against
    inner join standings as theirs on pairs.leader_anchor_id = theirs.anchor_id and pairs.site = theirs.against
    where
        pairs.anchor_id <> pairs.leader_anchor_id and not pairs.is_removed
        and pairs.is_range <= pairs.leader_is_range
        and (own.authority, own.moved_at, own.anchor_id) < (theirs.authority, theirs.moved_at, theirs.anchor_id)
),

copies as materialized (
    select * from outranked as stale
    where
        not exists (
            select from other_sittings as other
            where other.anchor_id = stale.anchor_id and other.other_former_id = stale.other_former_id
        )
        -- It is rather a copy of a sitting that the leader's site lists now.
        and not exists (
            select from claims as listed
            where
                listed.anchor_id = stale.anchor_id and listed.site = stale.leader_site and (
                    stale.has_left_too or stale.leader_is_removed
                    or ({{ gap('listed.start_minute', 'stale.start_minute') }}, listed.stated_since)
                    <= (stale.gap, stale.stated_since)
                )
        )
        -- Its own site has as much say, and lists the two sittings side by side.
        and not exists (
            select from claims as sibling
            where
                sibling.anchor_id = stale.leader_anchor_id and sibling.site = stale.site and stale.is_among_equals
                and (sibling.document_id = stale.document_id or sibling.stated_since < stale.their_move)
        )
        -- A removed record takes with it only what merely repeats a sitting that it had left.
        and not (
            leader_is_removed and (
                has_left_too or own_authority = 2
                or start_date = leader_start_date and {{ gap('start_minute', 'leader_start_minute') }} <= gap
            )
        )
),

-- A record goes with the copy that it matches, though its own wording is too far from the leader's.
with_their_matches as (
    select
        claims.record_id,
        copies.record_id <> claims.record_id as is_indirect,
        copies.gap,
        {% for name in ('record_id', 'is_removed', 'authority') %}
            copies.leader_{{ name }},
        {% endfor %}
        copies.leader_moved_at
    from copies
    inner join claims on copies.anchor_id = claims.anchor_id
    where
        copies.record_id = claims.record_id
        or copies.start_date = claims.start_date and copies.is_range >= claims.is_range
        and (copies.leader_start_date <> claims.start_date or copies.start_minute = claims.start_minute)
        and (copies.anchor_id, copies.leader_site) not in (select
            sites.anchor_id,
            sites.site
        from claims as sites)
)

select distinct on (record_id)
    record_id,
    leader_record_id as leader_id
from with_their_matches
order by
    record_id asc,
    leader_is_removed asc,
    leader_authority desc,
    is_indirect asc,
    gap asc,
    leader_moved_at desc,
    leader_record_id asc
