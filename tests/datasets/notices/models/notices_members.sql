select document_id, part, reading_id, upper(fields ->> 'reference') as cluster_id, fields ->> 'subject' as subject,
    fields ->> 'scan' as scan
from {{ source('glaneur', 'current_records') }}
where dataset = 'notices'
