select cluster_id, cluster_id as reference, max(fields ->> 'buyer') as buyer,
    max((fields ->> 'deadline')::date) as deadline
from {{ ref('tenders_members') }}
group by cluster_id
