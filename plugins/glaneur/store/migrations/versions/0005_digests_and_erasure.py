"""Digests, erasures and the markers that they leave."""

from alembic import op

revision = "0005"
down_revision = "0004"

DIGESTS = """
create table digests (
    id bigint generated always as identity primary key,
    created_at timestamptz not null default now(),
    period_start timestamptz not null,
    period_end timestamptz not null,
    -- The user's day, for the one that the scheduler writes each morning.
    scheduled_for date unique,
    language text not null,
    ok boolean not null,
    subject text not null,
    body text not null,
    -- Null where the findings went out in plain form.
    model text
);
"""

AUDIT = """
-- Those whose bytes did not match their hash. Every audit reads them again.
create table damaged_blobs (sha256 text primary key);
"""

ERASURES = """
create table erasures (
    id bigint generated always as identity primary key,
    -- The fingerprint of what the person typed, so that the same command takes up the same erasure.
    asked bytea not null,
    erased_by text not null,
    reason text,
    documents integer not null,
    images integer not null,
    -- What is left to do once the rows are gone.
    blobs text[] not null,
    sites text[] not null,
    started_at timestamptz not null default now(),
    finished_at timestamptz
);

-- An address or a key can itself name a person, so a marker holds only a hash.
create function fingerprint(text) returns bytea language sql stable strict
    return sha256(convert_to($1, 'UTF8'));

create table markers (
    kind text not null check (kind in ('key', 'entry', 'page', 'image', 'blob')),
    hash bytea not null,
    erasure_id bigint not null references erasures,
    primary key (kind, hash)
);

create function is_marked(kind text, value text) returns boolean language sql stable
    return exists (select from markers where markers.kind = $1 and hash = fingerprint($2));

create function is_forgotten(site text, key text, url text, content_hash text) returns boolean
    language sql stable
    return is_marked('key', $1 || ' ' || $2) or is_marked('page', $2) or is_marked('page', $3)
        or is_marked('entry', $4);

-- Else deleting each capture or reading scans the tables that point to it.
create index on documents (capture_id) where capture_id is not null;
create index on readings (capture_id);
create index on item_records (reading_id);

-- Which document each question to the model was about.
create table questions (
    document_id bigint not null references documents on delete cascade,
    request_sha256 text not null,
    primary key (document_id, request_sha256)
);
"""

# Here, and not in each stage, so that no way of listing, importing or replaying can pass them by.
GUARDS = """
create function skip_forgotten_document() returns trigger language plpgsql as $$
begin
    if not exists (select from glaneur.markers) then
        return new;
    elsif tg_op = 'INSERT' then
        return case when not glaneur.is_forgotten(new.site, new.key, new.url, new.content_hash) then new end;
    end if;
    return case when not glaneur.is_marked('entry', new.content_hash) then new end;
end $$;
create trigger unless_forgotten before insert or update of content_hash on documents
    for each row execute function skip_forgotten_document();

create function skip_forgotten_image() returns trigger language plpgsql as $$
begin
    return case when not glaneur.is_marked('image', new.url) then new end;
end $$;
create trigger unless_forgotten before insert on images
    for each row execute function skip_forgotten_image();

create function drop_forgotten_images() returns trigger language plpgsql as $$
declare
    name text;
begin
    if exists (select from glaneur.markers where kind = 'image') then
        for name in
            select key from jsonb_each_text(new.fields)
            where value ^@ 'http' and glaneur.is_marked('image', value)
        loop
            new.fields := jsonb_set(new.fields, array[name], 'null');
            new.evidence := new.evidence - name;
        end loop;
    end if;
    return new;
end $$;
create trigger unless_forgotten before insert on records
    for each row execute function drop_forgotten_images();

create function note_batched_question() returns trigger language plpgsql as $$
begin
    insert into glaneur.questions values (new.id, new.awaits) on conflict do nothing;
    return null;
end $$;
create trigger note_question after update of awaits on documents
    for each row when (new.awaits is not null) execute function note_batched_question();
"""


def upgrade() -> None:
    for statements in (DIGESTS, AUDIT, ERASURES, GUARDS):
        op.execute(statements)
