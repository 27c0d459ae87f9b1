{#
    A pair holds when each line is the other's one best choice. Each round takes its pairs out, so that the next
    can settle what they left: the rest of a filing, or the amendment of an amendment.
#}
{% set rounds = 6 %}

with open_0 as (
    select * from {{ ref('int_filings__candidates') }}
    where is_close
),

{% for round in range(rounds) %}
    ranked_{{ round }} as (
        select
            *,
            -- Rows that tie count each other, so only a lone best has 1.
            count(*) over (partition by amending_id order by distance) as choice,
            count(*) over (partition by amended_id order by amending_at, amending_filing, distance) as claim
        from open_{{ round }}
    ),

    paired_{{ round }} as (
        select
            amending_id,
            amended_id
        from ranked_{{ round }}
        where choice = 1 and claim = 1
    ),

    open_{{ round + 1 }} as (
        select pairs.* from open_{{ round }} as pairs
        left join paired_{{ round }} as amending on pairs.amending_id = amending.amending_id
        left join paired_{{ round }} as amended on pairs.amended_id = amended.amended_id
        where amending.amending_id is null and amended.amended_id is null
    ),
{% endfor %}

paired as (
    {% for round in range(rounds) %}
        select * from paired_{{ round }}
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
)

select * from paired
