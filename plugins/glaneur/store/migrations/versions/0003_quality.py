"""Warnings, each run's completeness, and what the watch remembers of a site."""

from alembic import op

revision = "0003"
down_revision = "0002"

QUALITY = """
-- A failed check that is not critical is a warning, and holds nothing.
alter table check_results add column critical boolean not null default true;

create table run_fields (
    run_id bigint not null references runs,
    field text not null,
    -- The documents that gave records in the run, and those of them that gave this field.
    documents integer not null,
    filled integer not null,
    primary key (run_id, field)
);

create table site_watch (
    site text primary key references sites,
    -- The last run after which the site's rhythm and trends were judged.
    reviewed_run bigint,
    -- How many documents waited when the backlog formed or last shrank, and when that was.
    backlog integer not null default 0,
    backlog_since timestamptz not null default now()
);
"""


def upgrade() -> None:
    op.execute(QUALITY)
