"""What people do in the backoffice, and the indexes that keep its pages quick."""

from alembic import op

revision = "0008"
down_revision = "0007"

ACTIONS = """
create table actions (
    id bigint generated always as identity primary key,
    done_at timestamptz not null default now(),
    done_by text not null,
    kind text not null,
    -- The site, or the number of the decision, incident or replay, whichever the kind is about.
    subject text,
    document_ids bigint[] not null default '{}',
    reason text
);

-- Set while a person's discard holds. No listing, revisit or replay takes the document up again.
alter table documents add column dismissed_at timestamptz;
-- The fingerprint of the dbt project whose documentation is in the bucket.
alter table datasets add column documented text;
"""

INDEXES = """
create index on documents (state, id) where state <> 'published';
create index on documents (error_class, id) where state = 'failed';
create index on runs (started_at);
create index on items (parted_from) where parted_from is not null;
create index on records (reading_id) where flags <> '[]';
"""

ENTRIES = """
    select distinct on (id) id, versions.version, dataset,
        concat_ws(' ',
            coalesce(
                fields ->> 'end_date', fields ->> 'start_date', fields ->> 'date', published_at::date::text
            ),
            fields ->> 'start_time'
        ),
        (jsonb_typeof(fields -> 'disagreements') = 'object') is true, fields -> 'flags' -> 0 is not null,
        search_words(left(concat(
            jsonb_path_query_array(sources, '$[*].site'),
            jsonb_path_query_array(
                fields - array['description', 'footnotes', 'field_sources', 'disagreements', 'series_id'],
                'strict $.** ? (@.type() == "string" && !(@ starts with "http"))'
            )
        ), 4000))
    from {} as versions join items on items.id = item_id
    order by id, versions.version desc
"""
# Items by date and by word. A trigger keeps it, so that it cannot fall behind what is published.
CATALOGUE = rf"""
create function search_words(written text) returns tsvector language sql immutable as $$
    select strip(to_tsvector('simple', translate(
        regexp_replace(normalize(replace(lower(written), 'œ', 'oe'), nfkd), '[\u0300-\u036f]', '', 'g'),
        '-./@<>&’', '        '
    )))
$$;

create table catalogue (
    item_id uuid primary key,
    version integer not null,
    dataset text not null,
    -- Its last day, and its time.
    moment text collate "C" not null,
    -- Its sources disagree; the dbt models doubt it.
    disputed boolean not null,
    flagged boolean not null,
    words tsvector not null,
    foreign key (item_id, version) references item_versions on delete cascade
);
insert into catalogue {ENTRIES.format("item_versions")};
create index on catalogue (dataset, item_id);
create index on catalogue (dataset, moment, item_id);
create index on catalogue (dataset, moment) where disputed;
create index on catalogue (dataset, moment) where flagged;
create index on catalogue using gin (words);

create function keep_catalogue() returns trigger language plpgsql
set search_path from current set enable_nestloop = on as $$
begin
    insert into catalogue {ENTRIES.format("added")}
    on conflict (item_id) do update set (version, moment, disputed, flagged, words)
        = (excluded.version, excluded.moment, excluded.disputed, excluded.flagged, excluded.words)
    where excluded.version >= catalogue.version;
    return null;
end $$;
create trigger catalogued after insert on item_versions referencing new table as added
    execute function keep_catalogue();
"""


def upgrade() -> None:
    for statements in (ACTIONS, INDEXES, CATALOGUE):
        op.execute(statements)
