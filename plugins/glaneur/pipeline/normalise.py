"""The normalise stage: dbt builds and tests one dataset's models."""

from dataclasses import replace

from psycopg import sql

from glaneur.datasets.dbt import Project, run_dbt
from glaneur.store import datasets
from glaneur.store.database import Db
from glaneur.store.datasets import DBT_SCHEMA

SCRATCH_SCHEMA = f"{DBT_SCHEMA}_scratch"


def build(db: Db, project: Project) -> None:
    """Build the marts: only what has changed, if the last build can be built upon."""
    name = project.dataset
    incremental = datasets.can_build_upon(db, name, project.fingerprint)
    datasets.begin_build(db, name, incremental, project.replay)
    if not incremental:
        _drop_changes(db, name)
    db.execute("select analyze_if_grown('documents', 'runs', 'fetches', 'captures', 'readings', 'records')")
    _build_marts(db, project, *(("--exclude-resource-type", "seed") if incremental else ("--full-refresh",)))
    datasets.end_build(db, name, project.fingerprint)


def _drop_changes(db: Db, dataset: str) -> None:
    """Drop the mart of changes. dbt would leave it if its model were gone, and a commit would believe it."""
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
