{{ config(materialized='ephemeral') }}
-- Many records share a place, so each is taken apart once.
{% set small = vocabulary('small_words') ~ '|' %}

with places as (
    select distinct
        coalesce(venue, '') as venue,
        coalesce(address, '') as address,
        coalesce(city, '') as city
    from {{ ref('int_events__normalised') }}
    where {{ among('document_id', changed_documents()) }}
),

parted as materialized (
    select
        *,
        -- Some sites follow the venue's name with its address, or give the address alone.
        -- An initial, as in "Salle J. Vilar", is left out so that the full name holds what remains.
        regexp_replace(venue, '(^|, *| - | at )[0-9]{1,5},? .*| [A-Z][.](?=[ -]?[[:alpha:]]{3})', ' ', 'g')
            as venue_name,
        coalesce(
            substring(venue from '(?i)(?:, | [-–] |[(])({{ room_openers() }}\M[^,]*)'),
            substring(venue from '(?i)^({{ room_openers() }}\M[^,]*)(?:, | [-–] )[^0-9]')
        ) as room,
        substring(venue || ', ' || address from '(?:^|, *| - | at )([0-9]{1,5},? [^,]+)') as street,
        {{ without_listed(word_set(respelled(fold('city'))), small ~ town_padding()) }} as town_words
    from places
),

worded as materialized (
    select
        *,
        {{ without_listed(word_set(respelled(fold('venue_name'))), small ~ vocabulary('venue_padding')) }}
            as venue_words,
        {{ word_set(respelled(fold('room'))) }} as room_words,
        {{ without_listed(word_set(fold('street')), small ~ vocabulary('streets')) }} as street_words
    from parted
)

select
    venue,
    address,
    city,
    town_words,
    venue_words,
    room_words,
    {{ without('street_words', 'town_words') }} as street_words,
    -- "Room 12", or the town's name alone, does not say which building it is.
    {{ spelled(without_listed(without('venue_words', 'town_words'), vocabulary('rooms'))) }} ~ '[^0-9].*[^0-9]'
        as names_building,
    {{ spelled('venue_words') }} as venue_key,
    {{ spelled(without('venue_words', 'room_words')) }} as building_key
from worded
