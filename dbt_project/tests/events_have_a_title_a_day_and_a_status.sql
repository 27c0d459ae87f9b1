select cluster_id from {{ ref('events') }}
where
    title is null or start_date is null
    or status not in ('scheduled', 'cancelled', 'postponed', 'sold_out', 'withdrawn')
