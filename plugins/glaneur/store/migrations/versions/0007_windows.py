"""The stretches of time that each site which is queried by date has been asked for."""

from alembic import op

revision = "0007"
down_revision = "0006"

WINDOWS = """
create table windows (
    run_id bigint not null references runs,
    starts timestamptz not null,
    ends timestamptz not null,
    -- No page of its listing is older than this.
    asked_at timestamptz not null,
    -- True once its listing is whole and kept.
    listed boolean not null default false,
    primary key (run_id, starts, ends),
    check (starts < ends)
);

-- The end of the first day of the newest window that listed it. An older window cannot change it.
alter table documents add column listed_as_of timestamptz;
-- Fields that only the listing gives, such as when it was published.
alter table documents add column declared jsonb not null default '{}';
"""


def upgrade() -> None:
    op.execute(WINDOWS)
