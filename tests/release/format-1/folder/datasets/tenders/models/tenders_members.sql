select document_id, part, reading_id, fields, fields ->> 'reference' as cluster_id
from {{ source('glaneur', 'current_records') }}
where dataset = 'tenders'
