{{ config(materialized='view') }}

{{ changed_documents() }}
union all
select document_id from {{ ref('int_events__clusters') }}
where {{ among('cluster_id', stale_clusters()) }} or built_at = {{ this_build() }}
