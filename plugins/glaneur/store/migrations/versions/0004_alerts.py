"""An incident's life, the messages for people and their channels, and what the watch remembers."""

from alembic import op

revision = "0004"
down_revision = "0003"

INCIDENTS = """
alter table steps add column incident_kind text not null default 'failed_run';
update incidents set kind = 'failed_run', subject = site || ' ' || substr(kind, length('failed_') + 1)
where kind ~ '^failed_(list|fetch|capture|extract|images|check)$';

alter table incidents
    drop column delivered_at,
    -- Nobody is told before this, since a retry may mend it.
    add column due_at timestamptz not null default now(),
    add column announced_at timestamptz,
    -- The first of the incidents that have the same cause, and so share their messages.
    add column leader_id bigint references incidents on delete set null,
    -- When a message last named it. Null if it joined an alert that had already gone out.
    add column named_at timestamptz,
    add column reminders integer not null default 0,
    add column flapping boolean not null default false,
    -- When its recovery was told. Until then, the same trouble reopens this row.
    add column settled_at timestamptz,
    add column acknowledged_at timestamptz,
    add column acknowledged_by text,
    add column snoozed_until timestamptz,
    add column snoozed_by text;
create index on incidents (kind, subject, id);
create index on incidents (site, id);
create index on incidents (leader_id);
create index on incidents (id) where announced_at is not null and settled_at is null;
"""

MESSAGES = """
create table channels (
    -- The address is a secret, so only its hash is kept.
    key text primary key,
    name text not null,
    first_seen_at timestamptz not null default now(),
    delivered_at timestamptz,
    error text
);

create table messages (
    id bigint generated always as identity primary key,
    topic text not null,
    key text unique,
    subject text not null,
    text text not null,
    html text,
    -- A test is for one channel, and the news of a channel's failure for the others.
    only_channel text references channels,
    except_channel text references channels,
    created_at timestamptz not null default now()
);

create table deliveries (
    message_id bigint not null references messages on delete cascade,
    channel text not null references channels,
    attempts integer not null default 0,
    error text,
    delivered_at timestamptz,
    -- Set when the channel has refused this message for a week, while it took later ones.
    abandoned_at timestamptz,
    primary key (message_id, channel)
);
create index on deliveries (channel, message_id) where delivered_at is null and abandoned_at is null;

create table incident_messages (
    incident_id bigint not null references incidents on delete cascade,
    message_id bigint not null references messages on delete cascade,
    primary key (incident_id, message_id)
);
"""

WATCH = """
-- One row, from the first time that a scheduler runs the watch.
create table scheduler (
    only_row boolean primary key default true check (only_row),
    -- It has run without a break from `since` to `seen_at`.
    since timestamptz not null default now(),
    seen_at timestamptz not null default now(),
    channels text[] not null
);

-- The sites that the scheduler is expected to run. `since` is when it first had them on this schedule.
create table schedules (
    site text primary key,
    cron text not null,
    timezone text not null,
    since timestamptz not null default now(),
    next_run timestamptz not null
);
"""


def upgrade() -> None:
    for statements in (INCIDENTS, MESSAGES, WATCH):
        op.execute(statements)
