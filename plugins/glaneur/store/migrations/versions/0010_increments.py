"""What lets a build and a commit look only at what has changed."""

from alembic import op

revision = "0010"
down_revision = "0009"

# Triggers fill it, so that no way of changing what a document states can pass it by. It has no key,
# so that no writer ever waits for another, or for a build.
TOUCHED = """
create table touched_documents (
    -- Each dataset gets a row, since a document may have left one for another.
    dataset text not null,
    document_id bigint not null,
    -- Set as a build starts. Rows that arrive during it are left for the next.
    taken boolean not null default false
);

create function touch_document() returns trigger language plpgsql as $$
begin
    insert into glaneur.touched_documents select name, new.id from glaneur.datasets;
    return null;
end $$;
create trigger touched after update of key, url, gone_at on documents for each row
    when ((old.key, old.url, old.gone_at is null) <> (new.key, new.url, new.gone_at is null))
    execute function touch_document();

create function touch_documents_of_rows() returns trigger language plpgsql as $$
begin
    insert into glaneur.touched_documents select name, document_id from glaneur.datasets, changed;
    return null;
end $$;
create trigger touched_by_insert after insert on readings referencing new table as changed
    execute function touch_documents_of_rows();
create trigger touched_by_delete after delete on readings referencing old table as changed
    execute function touch_documents_of_rows();
create trigger touched_by_insert after insert on decision_records referencing new table as changed
    execute function touch_documents_of_rows();

create function touch_documents_of_run() returns trigger language plpgsql as $$
begin
    insert into glaneur.touched_documents
    select name, document_id from glaneur.datasets, glaneur.readings where run_id = new.id;
    return null;
end $$;
create trigger touched after update of verdict, dataset on runs for each row
    when ((old.verdict, old.dataset) is distinct from (new.verdict, new.dataset))
    execute function touch_documents_of_run();

create function touch_documents_of_decision() returns trigger language plpgsql as $$
begin
    insert into glaneur.touched_documents
    select new.dataset, document_id from glaneur.decision_records where decision_id = new.id
    union all
    select new.dataset, id from glaneur.documents where site = new.site;
    return null;
end $$;
create trigger touched after insert or update of undone_at on decisions for each row
    execute function touch_documents_of_decision();
"""

COMMITTED = """
alter table datasets
    -- How many incremental builds there have been since the last commit. Null after a full refresh.
    add column builds_ahead integer,
    -- Of the decisions and the columns that the last commit was made with.
    add column digest numeric;
"""

# Autovacuum comes too late for the next statement, and a table that has hardly grown needs no new sample.
STATISTICS = """
create function analyze_if_grown(variadic tables regclass[]) returns void language plpgsql
set default_statistics_target = 10 as $$
declare
    grown regclass;
begin
    for grown in
        select oid from pg_class
        where oid = any(tables)
            and pg_relation_size(oid) > 1.2 * relpages * current_setting('block_size')::int
    loop
        execute format('analyze (skip_locked) %s', grown);
    end loop;
end $$;
"""


def upgrade() -> None:
    for statements in (TOUCHED, COMMITTED, STATISTICS):
        op.execute(statements)
