{# Functions rather than macros, so that the rare and slow repairs run only on the text that needs them. #}
{% macro create_text_functions() %}
    {{ create_repair() }};
    {{ create_fold() }};
    {{ create_with_digits() }};
    {{ create_one_slip_apart() }}
{% endmacro %}

{% macro named_entities() %}
    {{ return({
        'quot': '"', 'apos': "''", 'lt': '<', 'gt': '>', 'nbsp': ' ', 'rsquo': '’', 'lsquo': '‘', 'ldquo': '“',
        'rdquo': '”', 'laquo': '«', 'raquo': '»', 'ndash': '–', 'mdash': '—', 'hellip': '…', 'euro': '€',
        'eacute': 'é', 'Eacute': 'É', 'egrave': 'è', 'ecirc': 'ê', 'euml': 'ë', 'agrave': 'à', 'Agrave': 'À',
        'acirc': 'â', 'ccedil': 'ç', 'icirc': 'î', 'iuml': 'ï', 'ocirc': 'ô', 'ugrave': 'ù', 'ucirc': 'û',
        'oelig': 'œ', 'auml': 'ä', 'ouml': 'ö', 'uuml': 'ü', 'szlig': 'ß', 'ntilde': 'ñ'
    }) }}
{% endmacro %}

{# Undo HTML entities, and UTF-8 that was read as Windows-1252. #}
{% macro create_repair() %}
    {% set trail = '[\\u00a0-\\u00bf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]' %}
    create or replace function {{ target.schema }}.repair(text text) returns text
    language plpgsql immutable strict parallel safe as $$
    declare
        piece text[];
    begin
        if strpos(text, '&') > 0 then
            text := replace(text, '&amp;', '&');
            {% for name, character in named_entities().items() %}
                text := replace(text, '&{{ name }};', '{{ character }}');
            {% endfor %}
            for piece in select regexp_matches(text, '&#(?:([0-9]{2,5})|[xX]([0-9a-cA-C]?[0-9a-fA-F]{2,3}));', 'g')
            loop
                declare
                    code int := coalesce(piece[1]::int, ('x' || lpad(piece[2], 8, '0'))::bit(32)::int);
                begin
                    if code between 32 and 55295 then
                        text := regexp_replace(
                            text, '&#[xX]?' || coalesce(piece[1], piece[2]) || ';', replace(chr(code), '\', '\\')
                        );
                    end if;
                end;
            end loop;
        end if;
        if octet_length(text) > length(text) then
            if strpos(text, 'Ã') + strpos(text, 'Â') + strpos(text, 'Å') + strpos(text, 'â€') > 0 then
                for piece in select regexp_matches(text, '[ÂÃÅ]{{ trail }}|â[€‚]{{ trail }}', 'g') loop
                    text := replace(text, piece[1], convert_from(convert_to(piece[1], 'WIN1252'), 'UTF8'));
                end loop;
                text := replace(text, ' Ã ', ' à ');
            end if;
            if text is not nfc normalized then
                text := normalize(text, nfc);
            end if;
        end if;
        return nullif(btrim(text), '');
    end $$
{% endmacro %}

{# Words between spaces, without case, accents, punctuation or a final s. The locale plays no part in Latin text. #}
{% macro create_fold() %}
    create or replace function {{ target.schema }}.fold(text text) returns text
    language plpgsql immutable parallel safe as $$
    begin
        text := left(coalesce(text, ''), 500);
        if octet_length(text) > length(text) then
            text := regexp_replace(normalize(text, nfkd), '[\u0300-\u036f]', '', 'g');
            text := lower(replace(replace(replace(lower(text collate "C"), 'Œ', 'oe'), 'œ', 'oe'), 'ß', 'ss')
                collate "default");
        end if;
        text := regexp_replace(
            lower(left(text, 500) collate "C"), '[\u0001-\u001f!-/:-@[-`{-\u00bf\u2000-\u2bff\ufe0f\U0001f000-\U0001faff][ ]*', ' ', 'g'
        );
        return replace(' ' || text || ' ', 's ', ' ');
    end $$
{% endmacro %}

{# A letter added, dropped or changed, or two letters swapped. #}
{% macro create_one_slip_apart() %}
    create or replace function {{ target.schema }}.one_slip_apart(a text, b text) returns boolean
    language plpgsql immutable strict parallel safe as $$
    begin
        while a <> '' and left(a, 1) = left(b, 1) loop
            a := substr(a, 2);
            b := substr(b, 2);
        end loop;
        return substr(a, 2) in (b, substr(b, 2)) or a = substr(b, 2) or a = reverse(left(b, 2)) || substr(b, 3);
    end $$
{% endmacro %}

{# "Part Two", "partie II" and "2e partie" all come to hold the word 2. Takes folded text. #}
{% macro create_with_digits() %}
    {% set counted, editions = vocabulary('counted_things'), vocabulary('editions') %}
    create or replace function {{ target.schema }}.with_digits(text text) returns text
    language plpgsql immutable parallel safe as $$
    begin
        if text ~ '[0-9]' then
            -- An age or a date is no part's number.
            text := regexp_replace(text, '([0-9]) ({{ vocabulary('ages') }}|{{ vocabulary('months') }}) ', '\1\2 ', 'g');
            text := regexp_replace(
                text,
                ' [0-9]+ ?(?:{{ vocabulary('ordinal_endings') }}) (?:(?:{{ editions }}) |(?=(?:{{ editions }}|{{ vocabulary('yearly_things') }}) ))',
                ' ', 'g'
            );
        end if;
        if text ~ ' ({{ counted }}|ii|iii|iv) ' then
            {% for letters in ('i|a', 'ii|b', 'iii|c', 'iv', 'v') %}
                {% set cardinals, ordinals = vocabulary('cardinal_' ~ loop.index), vocabulary('ordinal_' ~ loop.index) %}
                text := regexp_replace(
                    text, ' ({{ counted }}) +({{ cardinals }}|{{ letters }}|0{{ loop.index }}) | ({{ ordinals }}) +({{ counted }}) ',
                    ' {{ loop.index }} ', 'g'
                );
            {% endfor %}
            text := regexp_replace(text, ' ({{ counted }}) +(?=[0-9])', ' ', 'g');
            text := replace(replace(replace(text, ' ii ', ' 2 '), ' iii ', ' 3 '), ' iv ', ' 4 ');
        end if;
        return text;
    end $$
{% endmacro %}
