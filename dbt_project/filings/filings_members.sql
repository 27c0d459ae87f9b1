select
    document_id,
    part,
    reading_id,
    cluster_id
from {{ ref('stg_filings__records') }}
