"""Errors, incidents and log lines become codes with values. Those already stored keep their text."""

from alembic import op

revision = "0011"
down_revision = "0010"

COLUMNS = {
    "incidents": ("message",),
    "log_lines": ("message",),
    "steps": ("error",),
    "documents": ("error_message", "discarded_reason"),
    "images": ("error",),
    "replays": ("error",),
    "replay_documents": ("error",),
}

QUOTED = """
create function pg_temp.quoted(words text) returns jsonb language sql immutable strict as $$
    select jsonb_build_object(
        'code', 'quote', 'template', '{text}', 'values', jsonb_build_object('text', words)
    )
$$;

create function pg_temp.with_quoted(object jsonb, variadic names text[]) returns jsonb
language sql strict as $$
    select object || coalesce(jsonb_object_agg(key, case jsonb_typeof(value)
        when 'array' then to_jsonb(array(select pg_temp.quoted(jsonb_array_elements_text(value))))
        else pg_temp.quoted(value #>> '{}')
    end), '{}')
    from jsonb_each(object) where key = any(names)
$$;
"""

# A view would forbid the change of type. dbt's are disposable, and a build that misses one starts anew.
DROP_VIEWS = """
do $$
declare
    name text;
begin
    for name in
        select distinct format('%I.%I', view_schema, view_name) from information_schema.view_column_usage
        where view_schema ^@ 'glaneur_dbt' and table_schema = 'glaneur'
            and column_name in ('message', 'error', 'error_message', 'discarded_reason')
    loop
        execute format('drop view if exists %s cascade', name);
    end loop;
end $$;
"""

INSIDE_JSON = """
update replays set report = pg_temp.with_quoted(report, 'reasons', 'refusals', 'notes');
update replay_documents set
    applied = pg_temp.with_quoted(applied, 'error_message', 'discarded_reason'),
    replaced = pg_temp.with_quoted(replaced, 'error_message', 'discarded_reason')
where applied is not null;

drop function pg_temp.with_quoted, pg_temp.quoted;
"""


def upgrade() -> None:
    op.execute(QUOTED)
    op.execute(DROP_VIEWS)
    for table, columns in COLUMNS.items():
        changes = (f"alter column {name} type jsonb using pg_temp.quoted({name})" for name in columns)
        op.execute(f"alter table {table} {', '.join(changes)}")
    op.execute(INSIDE_JSON)
    # Beside the English of `discarded`, where the reason names a value.
    op.execute("alter table readings add column discard_message jsonb")
