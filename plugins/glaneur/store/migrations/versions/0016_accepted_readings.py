"""Each document's accepted readings, from which dbt learns what a record used to say."""

from alembic import op

revision = "0016"
down_revision = "0015"

# It has no join, so that a few documents' readings are found by index whatever the planner guesses.
ACCEPTED_READINGS = """
create view accepted_readings as
select id, document_id, fetch_id,
    (select dataset from runs where runs.id = run_id) as dataset,
    (select site from documents where documents.id = document_id) as site,
    (select key from documents where documents.id = document_id) as key,
    (select content_hash from captures where captures.id = capture_id) as content_hash,
    (select fetched_at from fetches where fetches.id = fetch_id) as fetched_at
from readings
where (
    select verdict = 'accepted'
        or verdict = 'pending'
            and replay_id = (select nullif(current_setting('glaneur.replay', true), '')::bigint)
    from runs where runs.id = run_id
)
"""


def upgrade() -> None:
    op.execute(ACCEPTED_READINGS)
