{# The score of a match that rests on a former sitting. It joins no cluster by itself. #}
{% macro former_match() -%} -2 {%- endmacro %}

{#
    Whether two readings of a record, as JSON, are different sittings. A time that is given or taken away is no move,
    and nor is the first day of a range that keeps its last.
#}
{% macro is_move(before, after) -%}
    coalesce(
        {{ before }} ->> 'start_date' <> {{ after }} ->> 'start_date'
            and not coalesce({{ before }} ->> 'end_date' = {{ after }} ->> 'end_date', false)
        or nullif({{ before }} ->> 'start_time', '00:00') <> nullif({{ after }} ->> 'start_time', '00:00'),
        false
    )
{%- endmacro %}

{# The minutes between two starts on one day. An unknown time is further than any. #}
{% macro gap(one, other) -%} coalesce(abs({{ one }} - {{ other }}), 1440) {%- endmacro %}

{# A connector that declares a venue is that venue's. #}
{% macro authority(declares_venue, venue_site) -%}
    case when {{ declares_venue }} then 2 else coalesce({{ venue_site }}.authority, 0) end
{%- endmacro %}
