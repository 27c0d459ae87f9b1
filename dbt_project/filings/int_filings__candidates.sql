{% set facts = 'date, code, direction, instrument, quantity, price, currency, held_by' %}
{% set additions = '\\m(omit|omis|oubli|add(s|ed|ing|itional)?\\M|not (\\w+ )?(report|includ))' %}

with parties as (
    select
        stated.cluster_id,
        coalesce(stated.amendment, false) as amendment,
        stated.regulator || ' ' || issuers.known_as || ' ' || coalesce(
            owners.who ->> 'cik', regexp_replace(lower(owners.who ->> 'name'), '[ .,''’-]', '', 'g')
        ) as party
    from {{ ref('int_filings__lines') }} as stated
    cross join lateral jsonb_array_elements(stated.owners) as owners (who)
    cross join lateral unnest(array[stated.cik, stated.lei, stated.isin, lower(stated.issuer)]) as issuers (known_as)
    where issuers.known_as is not null
),

amending_parties as (
    select distinct party from parties
    where amendment
),

concerned as (
    select parties.cluster_id from parties
    inner join amending_parties on parties.party = amending_parties.party
),

lines as (
    select
        *,
        row_number() over (twins order by line) as twin,
        count(*) over twins as twins
    from {{ ref('int_filings__lines') }}
    where cluster_id in (select concerned.cluster_id from concerned)
    window twins as (partition by filing_name, {{ facts }})
),

-- Lines that may match share a day, a quantity or a filing's number. Joining on that keeps a busy owner's pairs few.
keyed as (
    select
        parties.cluster_id,
        parties.amendment,
        parties.party || ' ' || shared.fact as block
    from parties
    inner join lines on parties.cluster_id = lines.cluster_id
    cross join lateral unnest(
        array[lines.date::text, trim_scale(lines.quantity)::text, coalesce(lines.amends, lines.filing)]
    ) as shared (fact)
),

pairs as (
    select distinct
        later.cluster_id as amending_id,
        earlier.cluster_id as amended_id
    from keyed as later
    inner join keyed as earlier on later.block = earlier.block
    where later.amendment
),

compared as (
    select
        pairs.*,
        later.published_at as amending_at,
        later.filing_name as amending_filing,
        earlier.status = 'superseded' as is_known_revised,
        -- Sweden marks each row that it revises, and its connector reads the last 60 days again for the marks.
        earlier.regulator = 'fi' and earlier.status = 'current' and (
            later.published_on - earlier.published_on <= 60 or earlier.fetched_at > later.published_at::timestamptz
        ) as is_known_current,
        later.amends is not null
        and (later.status = 'cancelled' or later.amendment_note ~* 'rempla|replac' is true) as replaces_by_name,
        later.amends is not null
        or later.amends_on in (earlier.published_on, earlier.amends_on) is true as is_named,
        later.amends_on <> earlier.published_on
        and later.amends_on is distinct from earlier.amends_on as is_elsewhere,
        later.amendment_note ~* '{{ additions }}' is true as adds_lines,
        later.date <> earlier.date as date_differs,
        coalesce(later.direction <> earlier.direction, false) as is_opposite,
        (later.date <> earlier.date)::int
        + (lower(later.code) is distinct from lower(earlier.code) or later.direction <> earlier.direction is true)::int
        + (lower(later.instrument) is distinct from lower(earlier.instrument))::int
        + (later.quantity is distinct from earlier.quantity)::int
        + ((later.price, later.currency) is distinct from (earlier.price, earlier.currency))::int
        + (lower(later.held_by) is distinct from lower(earlier.held_by))::int as differences,
        later.twin <> earlier.twin as twin_differs,
        later.twins = earlier.twins as has_as_many_twins
    from pairs
    inner join lines as later on pairs.amending_id = later.cluster_id
    inner join lines as earlier on pairs.amended_id = earlier.cluster_id
    where
        later.filing_name <> earlier.filing_name
        and earlier.status <> 'cancelled'
        and not (later.regulator = 'fi' and later.status = 'cancelled')
        and not (later.regulator = 'sec' and later.derivative <> earlier.derivative)
        and coalesce(
            earlier.published_at < later.published_at,
            (earlier.published_on, earlier.filing_name) < (later.published_on, later.filing_name),
            earlier.amendment is not true
        )
        and (later.amends is null or later.amends in (earlier.filing, earlier.amends))
)

select
    amending_id,
    amended_id,
    amending_at,
    amending_filing,
    -- Identical lines pair off in order, where it makes no difference which goes with which.
    differences * 2 + (twin_differs and (differences = 0 or has_as_many_twins))::int as distance,
    case
        when is_known_revised or replaces_by_name then true
        when is_known_current or is_elsewhere then false
        when differences = 0 then true
        else differences = 1 and not adds_lines and not is_opposite and (is_named or not date_differs)
    end as is_close
from compared
where differences <= 2 or replaces_by_name or (is_known_revised and differences = 3)
