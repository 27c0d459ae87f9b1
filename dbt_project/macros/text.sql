{# One space between words, none around them, and null for nothing. #}
{% macro tidy(text) -%}
    nullif(btrim(regexp_replace(normalize({{ text }}, nfc), '[\s\u00a0\u202f]+', ' ', 'g')), '')
{%- endmacro %}

{# A name without its case, accents, punctuation or leading article, whatever the database's locale. #}
{% macro name_key(text) -%}
    nullif(regexp_replace(
        replace(replace(replace(
            lower(normalize({{ text }}, nfkd)), 'Œ', 'oe'), 'œ', 'oe'), 'ß', 'ss'),
        '^(l[''’]|(le|la|les|the) )|[\u0001-\u002f\u003a-\u0040\u005b-\u0060\u007b-\u00bf\u0300-\u036f\u2000-\u206f]',
        '', 'g'
    ), '')
{%- endmacro %}
