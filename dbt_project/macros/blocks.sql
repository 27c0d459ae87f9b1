{#
    Only records that share a block are compared. Each block is a hash of the day and of something else. A word of
    the title is enough on most days, and the narrower blocks take over where a festival crowds the wide ones.
    The narrowest, for records that are all but identical, is negative.
#}
{% macro blocks() -%}
    array(
        select hashtextextended(block, start_date - date '2000-01-01') & 9223372036854775807
        from unnest(
            tsvector_to_array(title_words)
            || array[start_minute || '@' || nullif(venue_key, ''), '=' || spelling]
            || array(select title_key || '@' || unnest(tsvector_to_array(venue_words)))
        ) as block
        where block is not null
    ) || (
        hashtextextended(concat_ws('@', title_key, venue_key, town_words, start_minute), start_date - date '2000-01-01')
        | (-9223372036854775807 - 1)
    )
{%- endmacro %}

{# The most records that a block may hold and still be used. It bounds the comparisons for each record. #}
{% macro block_limit(block) -%}
    case when {{ block }} < 0 then 150 else 25 end
{%- endmacro %}

{% macro genre(heading) -%}
    case when replace({{ heading }}, ' ', '') = any({{ word_array(vocabulary('genres').replace(' ', '')) }}) then {{ heading }} else '' end
{%- endmacro %}

{# The words of a folded title that say who puts the event on. #}
{% macro presenter(title) -%}
    {% set presented, presents = vocabulary('presented'), vocabulary('presents') %}
    {# Looking for the words' first letters spares most titles the patterns. #}
    {% set stems = (presented ~ '|' ~ presents).split('|') | map('truncate', 6, true, '', 0) | unique %}
    case when {% for stem in stems %}strpos({{ title }}, ' {{ stem }}') {{ '>' if loop.last else '+' }} {% endfor %}0 then
        coalesce(
            substring({{ title }} from ' (?:{{ presented }}) +(?:{{ vocabulary('by') }})( .*)'),
            substring({{ title }} from '^(.* )(?:{{ presents }}) +[^ ]'), ''
        )
    else '' end
{%- endmacro %}
