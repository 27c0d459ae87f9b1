{#
    The words are in Glaneur's vocabulary, one file for each language. Glaneur adds `macros/words.sql` to the project,
    whose `vocabulary(name)` gives a list in all languages, with "|" between its words.
#}
{% macro word_array(listed) -%} '{ {{- listed.replace('|', ',') -}} }'::text[] {%- endmacro %}

{% macro title_marks() -%} {{ range(1, 13) | join('|') }}|{{ vocabulary('title_marks') }} {%- endmacro %}

{% macro town_padding() -%}
    {{ vocabulary('town_padding') }}
    {%- for ending in ('|' ~ vocabulary('district_endings')).split('|') %}|{{ range(1, 21) | join(ending ~ '|') }}{{ ending }}{% endfor %}
{%- endmacro %}

{% macro room_openers() -%}
    (?:(?:{{ vocabulary('room_sizes') }}) )?(?:{{ vocabulary('room_openers') }})
{%- endmacro %}

{# One spelling for each, in folded text. #}
{% macro respelled(folded) -%}
    {% set spellings = vocabulary('respellings').split('|') + vocabulary('empty_phrases').split('|') %}
    {{ 'replace(' * spellings | length }}{{ folded }}
    {%- for spelling in spellings %}
        {%- set old, _, new = spelling.partition(' = ') %}, ' {{ old }} ', ' {{ new }} ')
    {%- endfor %}
{%- endmacro %}

{# A notice that is set off at either end of a title, as in "ANNULÉ - Hamlet". A title may merely hold the word. #}
{% macro notice_pattern(words) -%}
    ^[[(* ]*({{ words }}) *([])*:|!/–—]|- )|([[(*:|/–—]| -) *({{ words }})[])*! ]*$
{%- endmacro %}

{% macro any_notice() -%}
    {{ [vocabulary('cancelled'), vocabulary('postponed'), vocabulary('sold_out')] | join('|') | replace(' ', '.') }}
{%- endmacro %}

{% macro status_in(title) -%}
    case when {{ title }} !~* '{{ any_notice() }}' then null
        {% for status in ('cancelled', 'postponed', 'sold_out') %}
            when {{ title }} ~* '{{ notice_pattern(vocabulary(status).replace(' ', '.')) }}' then '{{ status }}'
        {% endfor %}
    end
{%- endmacro %}

{% macro without_notice(title) -%}
    case when {{ title }} !~* '{{ any_notice() }}' then {{ title }}
        else regexp_replace({{ title }}, '{{ notice_pattern(any_notice()) }}', '', 'i')
    end
{%- endmacro %}
