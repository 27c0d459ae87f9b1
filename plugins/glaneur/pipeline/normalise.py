"""The normalise stage: dbt builds and tests one dataset's models."""

import hashlib
import os
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from psycopg import sql

from glaneur.bundled import bundled
from glaneur.datasets.aliases import seed_rows
from glaneur.datasets.definition import Dataset
from glaneur.errors import GlaneurError
from glaneur.messages import Message
from glaneur.settings import NO_TELEMETRY, Settings
from glaneur.store.database import Db, Lock, locked
from glaneur.store.items.proposals import DBT_SCHEMA

ALIASES = Path("seeds", "aliases.csv")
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

# Connection options that dbt's profile has no key for reach libpq through its variables.
LIBPQ_VARIABLES = {
    "sslmode": "PGSSLMODE",
    "sslrootcert": "PGSSLROOTCERT",
    "sslcert": "PGSSLCERT",
    "sslkey": "PGSSLKEY",
    "options": "PGOPTIONS",
}


@dataclass(frozen=True)
class Project:
    """A dataset's dbt project: Glaneur's files, with the dataset's own models and the user's aliases."""

    dataset: str
    files: dict[Path, bytes]
    folder: Path
    """Where dbt works. Its log and its cache of parsed files outlive each copy of the project."""
    schema: str = DBT_SCHEMA
    replay: int | None = None
    """The replay that the build sees as if it were applied."""

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings) -> "Project":
        folders = {Path(): bundled("dbt_project")}
        if dataset.models:
            folders[Path("models", dataset.name)] = dataset.models
        files = {
            place / file.relative_to(folder): file.read_bytes()
            for place, folder in folders.items()
            for file in sorted(folder.rglob("*"))
            if file.suffix in (".sql", ".yml", ".yaml", ".csv", ".md")
        }
        files[ALIASES] += seed_rows(
            settings.datasets / dataset.name / ALIASES.name, dataset.aliases(settings)
        )
        return cls(dataset.name, files, settings.home / "dbt" / dataset.name)

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(repr(self.files).encode()).hexdigest()[:16]

    def copy(self) -> Path:
        """dbt writes beside its project, so it gets a copy."""
        copy = self.folder / "project"
        shutil.rmtree(copy, ignore_errors=True)
        for place, content in self.files.items():
            (copy / place).parent.mkdir(parents=True, exist_ok=True)
            (copy / place).write_bytes(content)
        return copy


def run_dbt(db: Db, project: Project, *arguments: str) -> None:
    """Run dbt in this process, so that it cannot outlive the session that holds the build lock."""
    info = db.info
    environment = {
        LIBPQ_VARIABLES[name]: value
        for name, value in info.get_parameters().items()
        if name in LIBPQ_VARIABLES
    }
    if project.replay:
        environment["PGOPTIONS"] = f"{environment.get('PGOPTIONS', '')} -c glaneur.replay={project.replay}"
    environment |= {
        "DBT_DATASET": project.dataset,
        "DBT_BUILD_SCHEMA": project.schema,
        "DBT_HOST": info.host,
        "DBT_PORT": str(info.port),
        "DBT_DATABASE": info.dbname,
        "DBT_USER": info.user,
        "DBT_ENV_SECRET_PASSWORD": info.password,
    }
    copy = project.copy()
    folders = {
        "--project-dir": copy,
        "--profiles-dir": copy,
        "--target-path": project.folder / "target",
        "--log-path": project.folder,
    }
    os.environ.update(NO_TELEMETRY | environment)
    try:
        from dbt.cli.main import dbtRunner

        options = [f"{option}={folder}" for option, folder in folders.items()]
        quiet = ("--log-level=none", "--log-level-file=info", "--no-use-colors")
        result = dbtRunner().invoke([*arguments, *options, *quiet])
    finally:
        for name in environment:
            del os.environ[name]
    if not result.success:
        failed = [node for node in getattr(result.result, "results", ()) if node.status in ("error", "fail")]
        cause = f"{failed[0].node.name}: {failed[0].message}" if failed else str(result.exception)
        raise GlaneurError(
            Message(
                "dbt_failed",
                "dbt failed for {dataset}, and what was published stays: {cause}. See {log}.",
                dataset=project.dataset,
                cause=" ".join(cause.split())[:300],
                log=project.folder / "dbt.log",
            )
        )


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


def document(db: Db, project: Project) -> bytes:
    """Return dbt's documentation as one web page."""
    with locked(db, Lock.BUILD):
        run_dbt(db, project, "docs", "generate", "--static")
        return (project.folder / "target" / "static_index.html").read_bytes()
