{{ config(
    materialized='incremental', on_schema_change='fail',
    pre_hook="{{ delete_stale('cluster_id', stale_clusters()) }}"
) }}
-- depends_on: {{ ref('int_events__clusters') }}
-- depends_on: {{ ref('int_events__keyed') }}
-- depends_on: {{ ref('int_events__venue_sites') }}

with records as not materialized (
    select
        *,
        case when not is_day_of_range then start_date::text end as start_date_said,
        case when not is_day_of_range then nullif(start_time, '00:00') end as start_time_said,
        case when status in ('cancelled', 'postponed') then status else 'scheduled' end as status_said
    from {{ ref('int_events__ranked') }}
)

select
    cluster_id,
    {% for group in field_groups() %}
        {% for name in group %}
            {{ from_best(name, group) }} as {{ name }},
        {% endfor %}
    {% endfor %}
    {{ field_sources() }} as field_sources,
    nullif(jsonb_strip_nulls(jsonb_build_object(
        {% for name in ('start_date', 'start_time', 'status') %}
            '{{ name }}', {{ disagreement(name ~ '_said') }}{{ '' if loop.last else ',' }}
        {% endfor %}
    )), '{}') as disagreements
from records
group by cluster_id
