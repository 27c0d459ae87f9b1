select cluster_id, cluster_id as reference, max(subject) as subject, max(scan) as scan
from {{ ref('notices_members') }}
group by cluster_id
