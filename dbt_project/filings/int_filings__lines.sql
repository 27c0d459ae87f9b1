with newest as (
    select distinct on (cluster_id) *
    from {{ ref('stg_filings__records') }}
    order by cluster_id asc, fetched_at desc, reading_id desc, part asc
)

select
    newest.cluster_id,
    newest.filing_name,
    newest.fetched_at,
    said.*
from newest
cross join lateral jsonb_to_record(newest.fields) as said (
    date date, issuer text, person text, kind text, quantity numeric, unit text, price numeric, currency text,
    direction text, nature text, code text, instrument text, instrument_isin text, derivative boolean, held_by text,
    venue text, isin text, lei text, cik text, owners jsonb, associated_with text, footnotes jsonb, regulator text,
    filing text, line integer, published_on date, published_at text, amendment boolean, amendment_note text,
    amends text, amends_on date, status text
)
