{# dbt-postgres reports every array's type as ARRAY, which its unit tests then fail to cast to. #}
{% macro postgres__safe_cast(field, type) -%}
    cast({{ field }} as {{ 'bigint[]' if type == 'ARRAY' else type }})
{%- endmacro %}
