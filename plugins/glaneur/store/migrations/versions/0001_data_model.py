"""Sites, runs, fetches, documents, readings and items."""

from alembic import op

revision = "0001"
down_revision = None

RUNS = """
create table datasets (
    name text primary key,
    -- Rises with each change to the current readings. The next two say how far dbt and publishing have got.
    revision bigint not null default 0,
    built text,
    published text
);

create table sites (
    name text primary key,
    -- Where the connector may reach a private address.
    origins text[] not null default '{}',
    -- Its documents come from `glaneur import`, and it has no connector file.
    imported boolean not null default false,
    paused_at timestamptz,
    frozen_version integer,
    probed_at timestamptz,
    doubts integer not null default 0,
    -- Set while a listing is unfinished, so that the next run can take up its pages.
    listing_since timestamptz
);

create table runs (
    id bigint generated always as identity primary key,
    site text not null references sites,
    dataset text references datasets,
    connector_version integer,
    -- Only a run that collects speaks of the site as it is now. The others work on its past.
    kind text not null default 'collect' check (kind in ('collect', 'backfill', 'replay')),
    -- The scheduler's name for the run, by which its tasks find it.
    scheduler_key text,
    interval_start timestamptz not null,
    interval_end timestamptz not null,
    status text not null default 'running'
        check (status in ('running', 'success', 'partial', 'failed', 'cancelled')),
    verdict text not null default 'pending' check (verdict in ('pending', 'accepted', 'held', 'undone')),
    -- Held for the size of its listing alone, so that a later listing of the usual size clears it.
    held_for_size boolean not null default false,
    released_at timestamptz,
    counters jsonb not null default '{}',
    started_at timestamptz not null default now(),
    finished_at timestamptz
);
create index on runs (site, id);
create index on runs (site) where verdict = 'pending' or status = 'running';

create table steps (
    run_id bigint not null references runs,
    name text not null,
    status text not null check (status in ('running', 'success', 'partial', 'failed')),
    error text,
    has_own_incident boolean not null default false,
    attempts integer not null default 1,
    started_at timestamptz not null default now(),
    finished_at timestamptz,
    primary key (run_id, name)
);

create table log_lines (
    id bigint generated always as identity primary key,
    run_id bigint not null references runs,
    logged_at timestamptz not null default now(),
    level text not null,
    step text,
    message text not null
);
create index on log_lines (run_id);

create table check_results (
    id bigint generated always as identity primary key,
    run_id bigint not null references runs,
    suite text not null,
    expectation text not null,
    success boolean not null,
    details jsonb not null
);
create index on check_results (run_id);
"""

FETCHES = """
create table hosts (
    name text primary key,
    next_slot timestamptz not null
);

create table spending (
    day date primary key,
    requests bigint not null default 0,
    tokens bigint not null default 0
);

create table robots (
    origin text primary key,
    rules text not null,
    read_at timestamptz not null default now()
);

create table fetches (
    id bigint generated always as identity primary key,
    run_id bigint not null references runs,
    purpose text not null check (purpose in ('listing', 'document', 'image')),
    method text not null,
    url text not null,
    final_url text not null,
    -- Of the request's body, then of all that tells this request from another, before masking.
    request_sha256 text,
    request_key text not null,
    status integer not null,
    headers jsonb not null,
    size bigint not null,
    sha256 text not null,
    fetched_at timestamptz not null,
    latency_ms integer not null,
    connector_version integer not null
);
create index on fetches (run_id);

create table listings (
    run_id bigint primary key references runs,
    coverage text not null check (coverage in ('complete', 'partial', 'window')),
    fingerprint text not null,
    size integer not null,
    document_ids bigint[] not null
);
"""

DOCUMENTS = """
create sequence workers as integer cycle;

create table documents (
    id bigint generated always as identity primary key,
    site text not null references sites,
    key text not null,
    url text not null,
    format text not null,
    state text not null check (state in (
        'listed', 'fetched', 'captured', 'submitted', 'extracted', 'published', 'failed', 'discarded', 'gone'
    )),
    fetch_id bigint references fetches,
    -- For an entry of a feed: where it is in the blob.
    locator text,
    -- Of what the feed or the listing says about it.
    content_hash text,
    capture_id bigint,
    -- The request in a batch that it was submitted for.
    awaits text,
    -- Where its redirects end, and whether another document was there first.
    landing text,
    is_alias boolean not null default false,
    due_at timestamptz,
    -- Until when a complete listing should hold it, and how many in a row have not.
    listed_until timestamptz,
    absences integer not null default 0,
    times_missing integer not null default 0,
    -- Set from when it is gone until it is back. Its records do not count meanwhile.
    gone_at timestamptz,
    claimed_by integer,
    failures integer not null default 0,
    failed_stage text,
    error_class text,
    error_message text,
    discarded_reason text,
    discarded_by text,
    first_listed_at timestamptz not null default now(),
    unique (site, key),
    check ((state = 'failed') <= (error_message is not null)),
    check ((state = 'discarded') <= (discarded_reason is not null))
);
create index on documents (site, state, id);
create index on documents (state) where awaits is not null;
create index on documents using hash (landing) where landing is not null;

create table captures (
    id bigint generated always as identity primary key,
    document_id bigint not null references documents,
    fetch_id bigint not null references fetches,
    locator text,
    content_hash text not null,
    content jsonb not null
);
create index on captures (document_id);
alter table documents add foreign key (capture_id) references captures;

create table readings (
    id bigint generated always as identity primary key,
    run_id bigint not null references runs,
    document_id bigint not null references documents,
    capture_id bigint not null references captures,
    fetch_id bigint not null references fetches,
    recipe jsonb not null,
    discarded text
);
create index on readings (document_id, fetch_id, id);
create index on readings (run_id);

create table records (
    reading_id bigint not null references readings,
    -- With the document, the record's lasting identity. `part_key` is what its fields give today.
    part text not null,
    part_key text not null,
    fields jsonb not null,
    evidence jsonb not null,
    -- Reasons for a person to look at it.
    flags jsonb not null default '[]',
    primary key (reading_id, part)
);

create table model_replies (
    request_sha256 text primary key,
    model text not null,
    reply text not null,
    received_at timestamptz not null default now()
);

create table batches (
    id bigint generated always as identity primary key,
    created_at timestamptz not null,
    file_id text,
    provider_id text,
    -- Null until the batch has ended.
    status text
);

create table model_requests (
    key text primary key,
    model text not null,
    request text not null,
    -- Tokens in and out, before the model has counted them.
    estimate integer generated always as (length(request) / 3) stored,
    created_at timestamptz not null default now(),
    batch_id bigint references batches,
    attempts integer not null default 0,
    completion text,
    error text,
    taken_at timestamptz
);

create table images (
    id bigint generated always as identity primary key,
    site text not null references sites,
    url text not null,
    fetch_id bigint references fetches,
    error text,
    tries_left integer not null,
    due_at timestamptz not null default now(),
    claimed_by integer,
    unique (url, site)
);
create index on images (site, id) where tries_left > 0;

create view current_readings as
select reading.*, documents.site, documents.key, documents.url
from documents, lateral (
    select readings.*, runs.dataset
    from readings join runs on runs.id = readings.run_id
    where readings.document_id = documents.id and runs.verdict = 'accepted'
    order by readings.fetch_id desc, readings.id desc
    limit 1
) as reading
where documents.gone_at is null;

create view current_records as
select
    readings.dataset, readings.site, readings.key, readings.url, readings.document_id,
    records.reading_id, records.part, records.fields, records.evidence, fetches.fetched_at
from current_readings as readings
join records on records.reading_id = readings.id
join fetches on fetches.id = readings.fetch_id;

create function refuse_update() returns trigger language plpgsql as $$
begin
    raise exception 'A row of % never changes.', tg_table_name;
end $$;
"""

ITEMS = """
create table items (
    id uuid primary key,
    seniority bigint generated always as identity,
    dataset text not null references datasets,
    version integer not null default 0,
    -- False once no current record states the item.
    stated boolean not null default true,
    merged_into uuid references items
);
create index on items (merged_into) where merged_into is not null;

create table item_versions (
    item_id uuid not null references items,
    version integer not null,
    fields jsonb not null,
    sources jsonb not null,
    published_at timestamptz not null default now(),
    primary key (item_id, version)
);

create table item_records (
    document_id bigint not null references documents,
    part text not null,
    item_id uuid not null references items,
    reading_id bigint not null references readings,
    joined_at timestamptz not null default now(),
    primary key (document_id, part)
);
create index on item_records (item_id);

create view published_items as
select items.dataset, items.id, items.version, items.stated, versions.fields, versions.sources
from items join item_versions as versions on (versions.item_id, versions.version) = (items.id, items.version)
where items.merged_into is null;

create table outbox (
    id bigint generated always as identity primary key,
    topic text not null,
    key text not null,
    payload jsonb not null,
    created_at timestamptz not null default now(),
    delivered_at timestamptz
);

create table incidents (
    id bigint generated always as identity primary key,
    kind text not null,
    -- A site or a dataset, whichever the kind is about.
    subject text not null,
    site text references sites,
    message text not null,
    opened_at timestamptz not null default now(),
    closed_at timestamptz,
    delivered_at timestamptz
);
create unique index on incidents (kind, subject) where closed_at is null;
"""


def upgrade() -> None:
    for statements in (RUNS, FETCHES, DOCUMENTS, ITEMS):
        op.execute(statements)
    for table in ("fetches", "captures", "readings", "records", "item_versions"):
        op.execute(f"create trigger unchangeable before update on {table} execute function refuse_update()")
