"""Marks the items that have taken place, and has every listed page of events looked at again."""

from alembic import op

revision = "0015"
down_revision = "0014"

COLUMNS = """
-- It has taken place and a later fetch has come, so its last version stands.
alter table items add column is_final boolean not null default false;

-- Which looks go first when a night's budget is short. One that is 'over' is only looked at while listed.
alter table documents add column urgency text not null default 'later'
    check (urgency in ('nightly', 'later', 'over'));
"""
# Spread over six nights. The first look gives each its own pace.
LOOKS = """
update documents set
    urgency = case when due_at is null then 'over' else 'later' end,
    due_at = least(due_at, now() + id % 6 * interval '1 day')
where locator is null and state in ('extracted', 'published')
    and id in (select document_id from current_readings where dataset = 'events')
"""


def upgrade() -> None:
    op.execute(COLUMNS)
    op.execute(LOOKS)
