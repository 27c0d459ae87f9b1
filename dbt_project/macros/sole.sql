{# The column's own value, or else the only one that is stated in the window. Two make it null. #}
{% macro own_or_sole(column, window) -%}
    coalesce({{ column }}, case
        when min({{ column }}) over {{ window }} = max({{ column }}) over {{ window }}
            then min({{ column }}) over {{ window }}
    end)
{%- endmacro %}
