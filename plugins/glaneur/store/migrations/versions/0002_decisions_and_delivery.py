"""People's decisions, and how far builds, feeds and webhooks have got."""

from alembic import op

revision = "0002"
down_revision = "0001"

DECISIONS = """
create table decisions (
    id bigint generated always as identity primary key,
    dataset text not null references datasets,
    kind text not null check (kind in ('merge', 'split', 'correct', 'discard', 'exclude', 'adopt')),
    -- The item that the person was looking at. The decision holds to its records, wherever they go.
    item_id uuid references items,
    -- A correction's field, or the one that an exclusion's pattern is tried on.
    field text,
    value jsonb,
    -- What the sources said when the field was corrected.
    was jsonb,
    site text references sites,
    pattern text,
    reason text,
    decided_by text not null,
    decided_at timestamptz not null default now(),
    undone_at timestamptz
);

create table decision_records (
    decision_id bigint not null references decisions,
    document_id bigint not null references documents,
    part text not null,
    -- For a split: whether the record is among those taken out.
    apart boolean not null default false,
    primary key (decision_id, document_id, part)
);

create view pinned_records as
select distinct on (document_id, part) dataset, document_id, part, decision_id * 2 + apart::int as pin
from decision_records join decisions on decisions.id = decision_id
where kind in ('merge', 'split') and undone_at is null
order by document_id, part, decision_id desc;

-- After a split, a correction stays with the side that has most of its records. The latest for a field wins.
create view current_corrections as
select distinct on (item_id, field) item_id, field, value, was from (
    select distinct on (id) id, item_records.item_id, field, value, was
    from decisions join decision_records on decision_id = id join item_records using (document_id, part)
    where kind = 'correct' and undone_at is null
    group by id, item_records.item_id
    order by id, count(*) desc, item_records.item_id = decisions.item_id desc, item_records.item_id
) as corrections
order by item_id, field, id desc;

create view excluded_sites as
select distinct dataset, site from decisions where kind = 'exclude' and pattern is null and undone_at is null;
"""

PROGRESS = """
alter table datasets
    -- The models that last built to the end, and the tables that they left. Only these can be built upon.
    add column built_with text,
    add column built_tables text[] not null default '{}',
    -- Rises with each change to the published items. The feeds hold the edition `fed`.
    add column edition bigint not null default 0,
    add column fed bigint not null default 0;

alter table items
    -- Of all that the item was last made from, so that an unchanged cluster is passed over.
    add column digest numeric,
    add column hidden_by bigint references decisions,
    -- What the sources say for each corrected field.
    add column overridden jsonb not null default '{}',
    -- The item that its records left when their sources stopped agreeing, until a person has looked.
    add column parted_from uuid references items;

create or replace view published_items as
select items.dataset, items.id, items.version, items.stated, versions.fields, versions.sources,
    versions.published_at
from items join item_versions as versions on (versions.item_id, versions.version) = (items.id, items.version)
where items.merged_into is null and items.hidden_by is null;

alter table outbox
    add column message_id uuid not null default gen_random_uuid(),
    add column refusals integer not null default 0,
    add column error text,
    -- Set when the receiver refused this message and has taken a later one about the same item.
    add column superseded_at timestamptz;
create index on outbox (key, id) where delivered_at is null and superseded_at is null;
"""


def upgrade() -> None:
    for statements in (DECISIONS, PROGRESS):
        op.execute(statements)
