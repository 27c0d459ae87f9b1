"""Records that wait for a person, flags on items, and runs that go on with another's backlog."""

from alembic import op

revision = "0014"
down_revision = "0013"

WAITING = """
-- The value of GLANEUR_APPROVE by which it needs an approval: `doubtful` for each that is in doubt.
alter table records add column waits text check (waits in ('doubtful', 'all'));
create index on records (reading_id) where waits is not null;

-- What becomes of each record that needs an approval or has had an answer. It follows from the document's
-- readings and from the answers, and is worked out again when either changes.
create table screened_records (
    reading_id bigint not null references readings on delete cascade,
    part text not null,
    -- What a person answers for. It lasts from one reading to the next, as long as the title and the date.
    id uuid not null,
    state text not null check (state in ('waits', 'rejected', 'passes')),
    -- Its flags, less those that an approval has settled.
    flags jsonb not null,
    last_day date,
    primary key (reading_id, part)
);
create index on screened_records (id);
create index on screened_records (last_day) where state = 'waits';

-- The earlier records that count in place of those of a reading that do not pass.
create table stand_ins (
    reading_id bigint not null references readings on delete cascade,
    part text not null,
    stated_in bigint not null references readings on delete cascade,
    stands_for uuid not null,
    -- The values and the evidence of a cancellation that has come since.
    fields jsonb not null,
    evidence jsonb not null,
    primary key (reading_id, part)
);
create index on stand_ins (stated_in);

-- Neither branch has a join or a condition, so that a join to this view can use their indexes.
create view usable_records as
select reading_id, part, part_key, fields, evidence, flags, stated_in, earlier_fetch_id from (
    select reading_id, part, part_key, fields, evidence, flags, reading_id as stated_in,
        null::bigint as earlier_fetch_id,
        coalesce((
            select state = 'passes' from screened_records as screened
            where (screened.reading_id, screened.part) = (records.reading_id, records.part)
        ), waits is null) as usable
    from records
    union all
    select reading_id, part,
        (select part_key from records where (reading_id, part) = (stated_in, own.part)),
        (select fields from records where (reading_id, part) = (stated_in, own.part)) || fields,
        (select evidence from records where (reading_id, part) = (stated_in, own.part)) || evidence,
        (select flags from records where (reading_id, part) = (stated_in, own.part)),
        stated_in, (select fetch_id from readings where id = stated_in), true
    from stand_ins as own
) as known
where usable;

create or replace view current_records as
select
    readings.dataset, readings.site, readings.key, readings.url, readings.document_id,
    records.stated_in as reading_id, records.part, records.fields, records.evidence, fetches.fetched_at
from current_readings as readings
join usable_records as records on records.reading_id = readings.id
join fetches on fetches.id = coalesce(records.earlier_fetch_id, readings.fetch_id);

alter table decisions
    -- The screened record that an approval or a rejection answers for.
    add column record_id uuid,
    drop constraint decisions_kind_check,
    add check (kind in ('merge', 'split', 'correct', 'discard', 'exclude', 'adopt', 'approve', 'reject'));
create index on decisions (record_id) where record_id is not null;
create unique index on decisions (record_id) where record_id is not null and undone_at is null;
create index on decision_records (document_id);
"""

# In place, and as the next commit would write them, so that no item gets a version or a webhook for it.
FLAGS = """
create temp table flagged_items on commit drop as
select item_id, version, jsonb_agg(flag order by flag collate "C") as flags from (
    select item_id, items.version, flag
    from records join item_records using (reading_id, part)
    join current_readings as readings on (readings.document_id, readings.id)
        = (item_records.document_id, reading_id)
    join items on items.id = item_id join item_versions as versions using (item_id, version),
        jsonb_array_elements_text(records.flags) as flag, split_part(flag, ':', 1) as doubted
    where records.flags <> '[]' and stated and merged_into is null and not overridden ? doubted
        and coalesce(versions.fields -> 'field_sources' ->> doubted, site) = site
        and coalesce(jsonb_typeof(versions.fields -> 'flags'), 'null') in ('null', 'array')
    group by item_id, items.version, flag
) as flags
group by item_id, version;

alter table item_versions disable trigger unchangeable;
update item_versions set fields = fields || jsonb_build_object(
    'flags', coalesce(nullif(fields -> 'flags', 'null'), '[]') || flags
)
from flagged_items as new where (item_versions.item_id, item_versions.version) = (new.item_id, new.version);
alter table item_versions enable trigger unchangeable;
update catalogue set flagged = true where item_id in (select item_id from flagged_items);
update datasets set edition = edition + 1 where edition > 0;
"""

INSTALMENTS = """
-- The run that listed the backlog of which this one reads a further instalment.
alter table runs add column continues bigint references runs;
create index on runs (continues) where continues is not null;
-- How many readings the run had when the step last began, so that its time is set against its own work.
alter table steps add column done_before integer not null default 0;
"""


def upgrade() -> None:
    for statements in (WAITING, INSTALMENTS, FLAGS):
        op.execute(statements)
