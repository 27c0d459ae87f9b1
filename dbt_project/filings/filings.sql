with lines as not materialized (
    select
        *,
        filing_name || '/' || line as reference
    from {{ ref('int_filings__lines') }}
),

pairs as (
    select
        pairs.*,
        earlier.reference as earlier_reference,
        later.reference as later_reference,
        later.status = 'cancelled' as cancels,
        coalesce(later.published_at, later.published_on || 'T23:59:59Z') as superseded_at
    from {{ ref('int_filings__supersessions') }} as pairs
    inner join lines as earlier on pairs.amended_id = earlier.cluster_id
    inner join lines as later on pairs.amending_id = later.cluster_id
),

suspects as (
    select
        candidates.amending_id,
        string_agg(earlier.reference, ', ' order by candidates.distance, earlier.reference) as listed
    from {{ ref('int_filings__candidates') }} as candidates
    inner join lines as earlier on candidates.amended_id = earlier.cluster_id
    left join pairs on candidates.amended_id = pairs.amended_id
    where pairs.amended_id is null
    group by candidates.amending_id
)

select
    lines.cluster_id,
    {% for name in (
        'date', 'issuer', 'person', 'kind', 'quantity', 'unit', 'price', 'currency', 'direction', 'nature', 'code',
        'instrument', 'instrument_isin', 'derivative', 'held_by', 'venue', 'isin', 'lei', 'cik', 'owners',
        'associated_with', 'footnotes', 'regulator', 'filing', 'line', 'published_on', 'published_at', 'amendment',
        'amendment_note', 'amends', 'amends_on'
    ) %}
        lines.{{ name }},
    {% endfor %}
    case
        when amended.cancels then 'cancelled'
        when amended.amended_id is not null then 'superseded'
        else lines.status
    end as status,
    amending.earlier_reference as supersedes,
    amended.later_reference as superseded_by,
    amended.superseded_at,
    case
        when
            lines.amendment and amending.amending_id is null and (lines.regulator <> 'fi' or lines.status = 'current')
            then jsonb_build_array(coalesce(
                'status: an amendment that may replace ' || suspects.listed,
                'status: an amendment that matches no line collected'
            ))
    end as flags
from lines
left join pairs as amending on lines.cluster_id = amending.amending_id
left join pairs as amended on lines.cluster_id = amended.amended_id
left join suspects on lines.cluster_id = suspects.amending_id
