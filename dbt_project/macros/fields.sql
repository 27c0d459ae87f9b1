{# The fields of a group come from one record, so that a price is never made of two sources' halves. #}
{% macro field_groups() %}
    {{ return([
        ['title'], ['start_date'], ['start_time'], ['end_date', 'end_time'], ['timezone'], ['opening_hours'],
        ['status'], ['venue'], ['address'], ['postcode'], ['city'], ['latitude', 'longitude'],
        ['price_min', 'price_max', 'currency', 'is_free', 'price_text'], ['booking_url'], ['booking_contact'],
        ['category', 'category_text'], ['audience'], ['description'], ['image', 'image_credit'], ['series_id']
    ]) }}
{% endmacro %}

{# The first field of the group that a record's field belongs to. #}
{% macro group_of(field) -%}
    {% set groups = {} %}
    {% for group in field_groups() %}{% for name in group[1:] %}{% do groups.update({name: group[0]}) %}{% endfor %}{% endfor %}
    coalesce('{{ groups | tojson }}'::jsonb ->> {{ field }}, {{ field }})
{%- endmacro %}

{#
    An aggregate: the rank of the best record that states the group. A range comes before its days, what is
    stated before a default, and the venue before others. Then comes the latest edit to this very group, so that an
    edit to another field changes nothing here.
    The sort key is one number: 4 bits, 34 for the edit's second, and 20 for the rank.
#}
{% macro best_rank(group) -%}
    {% set name = group[0] %}
    {% set last_resort = {
        'title': 'has_notice', 'status': "status = 'scheduled'", 'start_time': "start_time = '00:00'",
        'category': "category = 'other'"
    }.get(name, "'" ~ name ~ "' = any(defaulted)") %}
    min(
        (((4 * ({{ last_resort }})::int + 8 * is_day_of_range::int + 2 - site_authority)::bigint << 34)
        - coalesce((edited_at -> '{{ name }}')::bigint, 0) << 20) + preference
    ) filter (where
        num_nonnulls({{ group | reject('in', ['currency', 'image_credit']) | join(', ') }}) > 0
        {%- if name in ('start_date', 'start_time', 'end_date') %} and sitting = 'same'
        {%- elif name == 'status' %} and (sitting = 'same' or sitting = 'other time' and status <> 'postponed'){% endif %}
    ) & 1048575
{%- endmacro %}

{# An aggregate. The arrays of one group share their order, which spares a sort for each field. #}
{% macro from_best(column, group) -%}
    (array_agg({{ column }}))[array_position(array_agg(preference), ({{ best_rank(group) }})::int)]
{%- endmacro %}

{% macro record_columns() -%}
    title text, start_date date, start_time text, end_date date, end_time text, timezone text, opening_hours text,
    status text, venue text, address text, postcode text, city text, latitude numeric, longitude numeric,
    price_min numeric, price_max numeric, currency text, is_free boolean, price_text text, booking_url text,
    booking_contact text, category text, audience text, description text, image text, image_credit text
{%- endmacro %}

{# An aggregate: the site that each field of the merged event comes from. #}
{% macro field_sources() -%}
    jsonb_object(array_remove(array[
        {% for group in field_groups() if group != ['series_id'] %}{% for name in group %}
            case when {{ from_best(name, group) }} is not null then '{{ name }}' end,
            case when {{ from_best(name, group) }} is not null then {{ from_best('site', group) }} end,
        {% endfor %}{% endfor %}
        null
    ], null))
{%- endmacro %}

{# An aggregate: what each site says, where they do not all say the same. #}
{% macro disagreement(value) -%}
    case when min({{ value }}) <> max({{ value }}) then (
        select jsonb_agg(jsonb_build_object('site', said_by, 'value', said) order by said collate "C", said_by collate "C")
        from (
            select distinct * from unnest(array_agg(site), array_agg({{ value }})) as claims (said_by, said)
            where said is not null
        ) as claims
    ) end
{%- endmacro %}
