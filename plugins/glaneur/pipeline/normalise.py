"""The normalise stage: dbt builds and tests one dataset's models."""

from dataclasses import replace

from psycopg import sql

from glaneur.datasets.dbt import Project, run_dbt
from glaneur.store.database import Db
from glaneur.store.items.proposals import DBT_SCHEMA

SCRATCH_SCHEMA = f"{DBT_SCHEMA}_scratch"
DBT_TABLES = (
    f"array(select table_name::text from information_schema.tables where table_schema = '{DBT_SCHEMA}')"
)
START = """
    update datasets set built_with = null, builds_ahead = case when %(incremental)s then builds_ahead + 1 end
    where name = %(dataset)s
"""
TAKE_TOUCHED = "update touched_documents set taken = true where dataset = %s"
CLEAR_TOUCHED = "delete from touched_documents where dataset = %s"
# Once for this build, and once for the next, which must take the replay out again if it was not applied.
TOUCH_REPLAYED = """
    insert into touched_documents
    select %s, document_id, taken
    from readings join runs on runs.id = run_id, unnest(array[true, false]) as taken where replay_id = %s
"""


def can_build_upon(db: Db, project: Project) -> bool:
    """Whether these same models last built to the end, and their tables are all still there."""
    query = f"select from datasets where name = %s and built_with = %s and built_tables <@ {DBT_TABLES}"
    return bool(db.execute(query, (project.dataset, project.fingerprint)).rowcount)


def build(db: Db, project: Project) -> None:
    name = project.dataset
    incremental = can_build_upon(db, project)
    db.execute(START, {"dataset": name, "incremental": incremental})
    if incremental:
        db.execute(TAKE_TOUCHED, (name,))
    else:
        db.execute(CLEAR_TOUCHED, (name,))
        _drop_changes(db, name)
    if project.replay:
        db.execute(TOUCH_REPLAYED, (name, project.replay))
    db.execute("select analyze_if_grown('documents', 'runs', 'fetches', 'captures', 'readings', 'records')")
    _build_marts(db, project, *(("--exclude-resource-type", "seed") if incremental else ("--full-refresh",)))
    db.execute(f"{CLEAR_TOUCHED} and taken", (name,))
    db.execute(
        f"update datasets set built_with = %s, built_tables = {DBT_TABLES} where name = %s",
        (project.fingerprint, name),
    )


def _drop_changes(db: Db, dataset: str) -> None:
    """dbt leaves a mart whose model is gone, and a commit would go on believing this one."""
    name = f"{dataset}_changes"
    query = "select table_type from information_schema.tables where (table_schema, table_name) = (%s, %s)"
    if found := db.execute(query, (DBT_SCHEMA, name)).fetchone():
        kind = sql.SQL("view" if found["table_type"] == "VIEW" else "table")
        db.execute(sql.SQL("drop {} {} cascade").format(kind, sql.Identifier(DBT_SCHEMA, name)))


def build_aside(db: Db, project: Project) -> None:
    """Build from nothing in the scratch schema. Hold the build lock until it has been dropped."""
    drop_scratch(db)
    # A change of schema would make dbt parse all its files again, so this one has a cache of its own.
    folder = project.folder.with_name(f"{project.dataset}.scratch")
    _build_marts(db, replace(project, schema=SCRATCH_SCHEMA, folder=folder), "--full-refresh")


def drop_scratch(db: Db) -> None:
    db.execute(f"drop schema if exists {SCRATCH_SCHEMA} cascade")


def _build_marts(db: Db, project: Project, *extent: str) -> None:
    marts = " ".join(f"+{project.dataset}{suffix}" for suffix in ("", "_members", "_pairs", "_changes"))
    chosen = ("--select", marts, "--exclude-resource-type", "unit_test")
    run_dbt(db, project, "build", *chosen, *extent, "--no-write-json")
