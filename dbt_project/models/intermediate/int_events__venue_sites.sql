{{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='site') }}
-- Nobody says which sites are aggregators. A venue's own site is one whose records mostly name a single place.

with places as (
    select
        site,
        count(*) as records
    from {{ ref('int_events__keyed') }}
    group by site, case when names_building then venue_key end
),

sites as (
    select
        site,
        max(records) > 0.6 * sum(records) as is_venue
    from places
    group by site
)

select
    *,
    {{ this_build() }} as built_at
from sites
{% if is_incremental() %}
    where (site, is_venue) not in (select
        known.site,
        known.is_venue
    from {{ this }} as known)
{% endif %}
