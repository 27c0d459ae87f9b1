{% set names = ['title', 'venue', 'address', 'postcode', 'city'] %}
{% set texts = [
    'start_time', 'end_time', 'timezone', 'opening_hours', 'description', 'category', 'audience',
    'price_text', 'currency', 'booking_url', 'booking_contact', 'image', 'image_credit', 'status'
] %}
{% set typed = {
    'start_date': 'date', 'end_date': 'date', 'is_free': 'boolean',
    'price_min': 'numeric', 'price_max': 'numeric', 'latitude': 'numeric', 'longitude': 'numeric'
} %}

select
    document_id,
    part,
    reading_id,
    site,
    key as document_key,
    {% for name in names %}
        {{ tidy("fields ->> '" ~ name ~ "'") }} as {{ name }},
    {% endfor %}
    {% for name in texts %}
        nullif(fields ->> '{{ name }}', '') as {{ name }},
    {% endfor %}
    {% for name, type in typed.items() %}
        (fields ->> '{{ name }}')::{{ type }} as {{ name }},
    {% endfor %}
    jsonb_array_length(jsonb_path_query_array(fields, 'strict $.* ? (@.type() != "null")')) as fields_stated
from {{ source('glaneur', 'current_records') }}
where dataset = 'events'
