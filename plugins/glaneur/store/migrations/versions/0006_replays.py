"""Replays: what each was asked to do, how far it has got, and what it found."""

from alembic import op

revision = "0006"
down_revision = "0005"

REPLAYS = """
create table replays (
    id bigint generated always as identity primary key,
    stage text not null,
    selection jsonb not null,
    -- Of the code and settings that it began with. It is only resumed under the same.
    fingerprint text not null,
    status text not null default 'unfinished'
        check (status in ('unfinished', 'ready', 'stopped', 'applied', 'undone', 'dropped')),
    planned boolean not null default false,
    error text,
    report jsonb not null default '{}',
    started_by text not null,
    started_at timestamptz not null default now(),
    applied_at timestamptz,
    undone_at timestamptz
);

alter table runs
    add column replay_id bigint references replays,
    -- It reads bytes that no check has passed yet, so it is judged as a night is.
    add column vets boolean not null default false;
create unique index on runs (replay_id, site, vets) where replay_id is not null;

-- A replay's work, in the order of `id`. The documents themselves do not move until it is applied.
create table replay_documents (
    id bigint generated always as identity primary key,
    replay_id bigint not null references replays,
    document_id bigint not null references documents on delete cascade,
    -- Columns of the document that a listing, read again, gives otherwise.
    relisted jsonb not null default '{}',
    claimed_by integer,
    outcome text check (outcome in ('read', 'unchanged', 'failed')),
    run_id bigint references runs,
    error text,
    -- Columns of the document: those that applying sets, and those that undoing puts back.
    applied jsonb,
    replaced jsonb,
    images text[] not null default '{}',
    unique (replay_id, document_id)
);
create index on replay_documents (replay_id, id) where outcome is null;
create index on replay_documents (document_id);

-- An entry that only an unapplied replay has found. Its readings need a row, which nothing else counts.
alter table documents drop constraint documents_state_check, add check (state in (
    'listed', 'fetched', 'captured', 'submitted', 'extracted', 'published', 'failed', 'discarded', 'gone',
    'proposed'
));

-- The links that a new connector finds in kept listings. Applying makes documents of them.
create table replay_links (
    replay_id bigint not null references replays,
    site text not null references sites,
    key text not null,
    url text not null,
    format text not null,
    declared jsonb not null,
    primary key (replay_id, site, key)
);

-- Apart from the report, so that they go with the document that they quote.
create table replay_examples (
    replay_id bigint not null references replays,
    document_id bigint not null references documents on delete cascade,
    dataset text not null,
    item_id uuid not null,
    field text not null,
    change text not null,
    before jsonb,
    after jsonb
);
create index on replay_examples (replay_id);
"""

READINGS = """
-- Until a replay is applied, and once it is undone, its readings are as if they had never been made.
create view live_readings as
select readings.*, runs.verdict
from readings join runs on runs.id = readings.run_id
where runs.kind <> 'replay' or runs.verdict = 'accepted';

-- A session that sets `glaneur.replay` sees that replay as if it were applied. That is how dbt tries it.
create or replace view current_readings as
select
    -- The document's own id, so that a condition on it picks the documents before any reading is looked up.
    reading.id, reading.run_id, documents.id as document_id, reading.capture_id, reading.fetch_id,
    reading.recipe, reading.discarded, reading.dataset, documents.site, documents.key, documents.url
from documents, lateral (
    select readings.*, runs.dataset
    from readings join runs on runs.id = readings.run_id
    where readings.document_id = documents.id and (
        runs.verdict = 'accepted'
        or runs.verdict = 'pending'
            and runs.replay_id = (select nullif(current_setting('glaneur.replay', true), '')::bigint)
    )
    order by readings.fetch_id desc, readings.id desc
    limit 1
) as reading
where documents.gone_at is null;
"""


def upgrade() -> None:
    for statements in (REPLAYS, READINGS):
        op.execute(statements)
