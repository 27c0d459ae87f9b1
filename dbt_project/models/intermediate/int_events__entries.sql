{{ config(
    materialized='incremental',
    indexes=[{'columns': ['block', 'document_id', 'record_id']}, {'columns': ['document_id']}],
    pre_hook="{{ delete_stale('document_id', changed_documents()) }}"
) }}

select
    unnest(blocks) as block,
    document_id,
    record_id
from {{ ref('int_events__keyed') }}
where {{ among('document_id', changed_documents()) }}
