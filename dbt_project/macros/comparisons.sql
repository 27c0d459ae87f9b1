{# How two keyed records, `a` and `b`, compare. Each verdict is symmetric, and depends on nothing but the two. #}

{# same, near (doors and show), loose (a longer wait), unknown, inside (a range and one of its days) or different. #}
{% macro compare_times() -%}
    case
        when a.is_range and not b.is_range then {{ compare_day_to_range('b', 'a') }}
        when b.is_range and not a.is_range then {{ compare_day_to_range('a', 'b') }}
        when {{ is_a_break_in('a', 'b') }} or {{ is_a_break_in('b', 'a') }} then 'different'
        when a.start_minute is null or b.start_minute is null then 'unknown'
        when a.start_minute = b.start_minute or a.starts_at = b.starts_at then 'same'
        -- A site that gives two times means two sittings.
        when a.site = b.site then 'different'
        when a.end_minute > a.start_minute and a.end_minute <= b.start_minute or b.end_minute > b.start_minute and b.end_minute <= a.start_minute then 'different'
        when abs(a.start_minute - b.start_minute) <= 60 then 'near'
        when abs(a.start_minute - b.start_minute) <= case when a.end_minute = b.end_minute then 120 else 90 end then 'loose'
        else 'different'
    end
{%- endmacro %}

{# A day that is called off is news of its own, which the range would hide. So is one that was moved out of it. #}
{% macro compare_day_to_range(day, range) -%}
    case
        when {{ day }}.is_performance or {{ day }}.is_off and not {{ range }}.is_off or {{ day }}.former_of is not null
            then 'different'
        else 'inside'
    end
{%- endmacro %}

{# A few days that are called off do not call off a far longer range, unless they are all that was left of it. #}
{% macro is_a_break_in(one, other) -%}
    {{ one }}.is_off and not {{ other }}.is_off and {{ one }}.last_date < {{ other }}.last_date
    and 2 * ({{ one }}.last_date - {{ one }}.start_date) < {{ other }}.last_date - {{ other }}.start_date
{%- endmacro %}

{# same, within (a room and its building), town (no more is known), unknown or different. #}
{% macro compare_places() -%}
    case
        when abs(a.latitude - b.latitude) > 0.05 or abs(a.longitude - b.longitude) > 0.07 then 'different'
        when not {{ one_holds_the_other('town_words') }}
            -- An agenda's own town stands in for its suburbs, which a venue of several words can overrule.
            and not (
                a.town_is_default <> b.town_is_default and a.venue_key = b.venue_key and length(a.venue_words) > 2
            ) then 'different'
        when length(a.street_words) > 1 and length(b.street_words) > 1
            and {{ without('a.street_words', 'b.street_words') }} = a.street_words then 'different'
        when a.names_building and a.venue_key = b.venue_key then 'same'
        -- "Library" may be any branch, but "Brive Library" is not "Brive North Library".
        when a.names_building and b.names_building and least(length(a.venue_words), length(b.venue_words)) > 1
            and {{ without('a.venue_words', without_listed('a.venue_words', vocabulary('branches'))) }}
                <> {{ without('b.venue_words', without_listed('b.venue_words', vocabulary('branches'))) }}
            and (length(a.street_words) = 0 or a.street_words <> b.street_words) then 'different'
        when a.names_building and b.names_building and (
            {{ within('a.venue_words', 'b.venue_words || b.street_words || b.town_words') }}
            or {{ within('b.venue_words', 'a.venue_words || a.street_words || a.town_words') }}
            or {{ misspelt(spelled(without('a.venue_words', 'b.venue_words')), spelled(without('b.venue_words', 'a.venue_words'))) }}
        ) then 'within'
        when length(a.street_words) > 1 and a.street_words = b.street_words then 'within'
        when a.names_building and b.names_building and ({{ is_building_of('a', 'b') }} or {{ is_building_of('b', 'a') }})
            then 'within'
        when a.names_building and b.names_building then 'different'
        when not a.names_building and not b.names_building and a.venue_key ~ '[0-9]' and b.venue_key ~ '[0-9]'
            and a.venue_key <> b.venue_key then 'different'
        when length(a.town_words) > 0 and length(b.town_words) > 0 then case
            -- A day with no venue can belong to a range, but a range with none could join two venues' days.
            when a.is_range and not b.is_range and not b.names_building then 'within'
            when b.is_range and not a.is_range and not a.names_building then 'within'
            else 'town'
        end
        else 'unknown'
    end
{%- endmacro %}

{#
    The other's name holds this one's, less a room or a kind of building that only this one states:
    "Le Pont, salle Bleue" and "Théâtre du Pont" are both in "Le Pont - Scène nationale".
#}
{% macro is_building_of(one, other) -%}
    {% set building = without(one ~ '.venue_words', one ~ '.room_words || ' ~ one ~ '.town_words') %}
    {% set name = without_listed(building, vocabulary('buildings')) %}
    (
        least(length(a.room_words), length(b.room_words)) = 0 and length({{ name }}) > 0
        and {{ within(name, other ~ '.venue_words') }}
        and (
            {{ within(building, other ~ '.venue_words') }}
            or {{ without_listed(other ~ '.venue_words', vocabulary('buildings')) }} = {{ other }}.venue_words
        )
    )
{%- endmacro %}

{# The words of one title that the other lacks, leaving out the place and the presenter. #}
{% macro own_words(one, other) -%}
    {{ without(one ~ '.title_words', other ~ '.title_words || a.wrapping || b.wrapping') }}
{%- endmacro %}

{#
    Two sites link to one page, and one title holds the other. Within a site, a link is often to its whole agenda.
    From two towns, it is to a film or to a national evening.
#}
{% macro share_a_page() -%}
    (
        a.site <> b.site and a.pages && b.pages and least(length(a.title_words), length(b.title_words)) > 0
        and {{ one_holds_the_other('title_words') }}
        and ({{ one_holds_the_other('town_words') }} or a.town_is_default <> b.town_is_default and a.venue_key = b.venue_key)
    )
{%- endmacro %}

{% macro one_holds_the_other(words) -%}
    ({{ within('a.' ~ words, 'b.' ~ words) }} or {{ within('b.' ~ words, 'a.' ~ words) }})
{%- endmacro %}

{#
    One listing is named after the evening and the other after an act, which the first names in its description.
    The act is a stretch of the title between separators, with two words or more that the first title lacks.
#}
{% macro is_described(named, teller, own_words) -%}
    exists (
        select
        from {{ ref('int_events__normalised') }} as named, {{ ref('int_events__normalised') }} as teller,
            regexp_split_to_table(
                named.title,
                '[,:|+•–—()]| (-|{{ vocabulary('with').replace('*', '[a-z.]*') }}|{{ vocabulary('with_in_short') }}) ', 'i'
            ) as act
        where named.record_id = {{ named }} and teller.record_id = {{ teller }}
            and teller.description is distinct from named.description
            and length({{ own_words }}) - length({{ without(own_words, word_set(fold('act'))) }}) >= 2
            and strpos({{ name_key('teller.description') }}, {{ name_key('act') }}) > 0
    )
{%- endmacro %}
