{#
    dbt's own way goes through a temporary table, and asks the catalogue three times for columns that may have changed.
    Ours cannot have, since any change to a model brings a full refresh. So a model whose meta says `in_place` is
    written with one statement. All others, and every full refresh, are left to dbt.
#}
{% materialization incremental, adapter='postgres' %}
    {% if not (config.meta_get('in_place') and is_incremental()) %}
        {{ return(materialization_incremental_default()) }}
    {% endif %}
    {% set key = config.get('unique_key') %}
    {{ run_hooks(pre_hooks) }}
    {% call statement('main') %}
        with fresh as ({{ sql }})
        {% if key %}, replaced as (delete from {{ this }} where {{ among(key, 'select ' ~ key ~ ' from fresh') }}){% endif %}
        insert into {{ this }}
        {# A contract orders the table's columns, which otherwise follow the query's. #}
        select {{ model.columns | join(', ') if config.get('contract').enforced else '*' }} from fresh
    {% endcall %}
    {{ run_hooks(post_hooks) }}
    {% do adapter.commit() %}
    {{ return({'relations': [this]}) }}
{% endmaterialization %}
