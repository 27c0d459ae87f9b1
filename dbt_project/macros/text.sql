{% macro repair(text) -%} {{ target.schema }}.repair({{ text }}) {%- endmacro %}

{% macro fold(text) -%} {{ target.schema }}.fold({{ text }}) {%- endmacro %}

{# After a plus sign, "première partie" is the support act. "1/2" is part 1, and not part 2 as well. #}
{% macro fold_title(text) -%}
    {{ target.schema }}.with_digits({{ fold(
        "case when strpos(" ~ text ~ ", '+') + strpos(" ~ text ~ ", '/') = 0 then " ~ text ~ " else regexp_replace("
        ~ text ~ ", '[+] *(?:" ~ vocabulary('support_acts') ~ ")|[(]([1-9])/[2-9][)]', ' \\1', 'gi') end"
    ) }})
{%- endmacro %}

{# The folded words before a colon, a dash or a quotation, which often name a series. Null without any. #}
{% macro heading(title) -%}
    {% set ending = ': | [-–—|] | [«“"]' %}
    case when {{ title }} ~ '{{ ending }}' then {{ fold("substring(" ~ title ~ " from '^(.*?)(?:" ~ ending ~ ")')") }} end
{%- endmacro %}

{# Whether a title is set out in parts. What "Orage, de Strindberg" adds is an aside, but "Yoga doux" is one name. #}
{% macro has_parts(title) -%}
    {{ title }} ~* '[,:;|+/•–—(«“"[&]|[.!?] .| (-|{{ vocabulary('with').replace('*', '[a-z]*') }}|{{ vocabulary('joiners') }}) '
{%- endmacro %}

{# Repaired and on one line, with one space between words. #}
{% macro tidy(text) -%}
    {{ repair("regexp_replace(" ~ text ~ ", '[ \\t\\r\\n\\u00a0\\u202f]{2,}|[\\t\\r\\n\\u00a0\\u202f]', ' ', 'g')") }}
{%- endmacro %}

{% macro ascii_lower(text) -%} lower({{ text }} collate "C") {%- endmacro %}

{# What two spellings of one name have in common. #}
{% macro name_key(text) -%} replace({{ fold(text) }}, ' ', '') {%- endmacro %}

{# A set of words is a tsvector: PostgreSQL sorts and subtracts those with no subquery and no extension. #}
{% macro word_set(folded) -%}
    array_to_tsvector(array_remove(string_to_array({{ folded }}, ' '), ''))
{%- endmacro %}

{% macro without(words, others) -%} ts_delete({{ words }}, tsvector_to_array({{ others }})) {%- endmacro %}

{% macro without_listed(words, listed) -%}
    ts_delete({{ words }}, {{ word_array(listed) }})
{%- endmacro %}

{% macro within(words, others) -%} (length({{ without(words, others) }}) = 0) {%- endmacro %}

{% macro spelled(words) -%} array_to_string(tsvector_to_array({{ words }}), '') {%- endmacro %}

{# Two long words that differ by a slip of the pen. #}
{% macro misspelt(a, b) -%}
    (
        least(length({{ a }}), length({{ b }})) >= 6 and abs(length({{ a }}) - length({{ b }})) <= 1
        and (left({{ a }}, 3) = left({{ b }}, 3) or right({{ a }}, 3) = right({{ b }}, 3))
        and {{ target.schema }}.one_slip_apart({{ a }}, {{ b }})
    )
{%- endmacro %}

{% macro minute_of_day(clock) -%}
    (left({{ clock }}, 2)::int * 60 + substr({{ clock }}, 4, 2)::int)
{%- endmacro %}

{# What two links to one page have in common. A home page or a file is no event's page. #}
{% macro page_key(url) -%}
    case when {{ url }} like 'http%://%/_%' then hashtextextended(rtrim(replace(
        split_part(split_part(split_part({{ url }}, '://', 2), '?utm_', 1), '#', 1), 'www.', ''
    ), '/'), 0) end
{%- endmacro %}
