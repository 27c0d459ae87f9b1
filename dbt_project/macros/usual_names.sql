{#
    Each spelling of a field in `records`, with the name to publish. An alias is tried on the whole text, then on
    what comes before a comma or a slash, which is often followed by an address or a second category.
#}
{% macro usual_names(field, records) %}
    with spellings as (
        select distinct {{ field }} as written from {{ records }} where {{ field }} is not null
    ),

    keyed as materialized (
        select
            written,
            {{ name_key('written') }} as whole,
            {{ name_key("substring(written from '^[^,/]*')") }} as head,
            {{ name_key("split_part(written, ' ', 1)" if field == 'category' else 'null') }} as first_word,
            {% if field == 'city' %}
                coalesce(nullif(regexp_replace(
                    written, '^[0-9]{4,5} | \(?[0-9]{2,5}\)?$| (?:{{ vocabulary('business_mail') }})( [0-9]+)?$', '', 'gi'
                ), ''), written)
            {% else %}
                {{ "'other'" if field == 'category' else 'written' }}
            {% endif %} as plain
        from spellings
    ),

    known as materialized (
        select distinct on (1) {{ name_key('alias') }} as alias_key, name
        from {{ ref('aliases') }}
        where field = '{{ field }}'
            {% if field == 'category' %}
                {# The user may have replaced the list of categories, which holds each as its own alias. #}
                and (is_own or name in (select name from {{ ref('aliases') }} where alias = name))
            {% endif %}
        order by 1, is_own desc, alias = name desc, name collate "C"
    )

    select written, coalesce(by_whole.name, by_head.name, by_first.name, by_plain.name, plain) as name
    from keyed
    left join known as by_whole on by_whole.alias_key = whole
    left join known as by_head on by_head.alias_key = head
    left join known as by_first on by_first.alias_key = first_word
    left join known as by_plain on by_plain.alias_key = {{ name_key('plain') }}
{% endmacro %}
