"""The normalise stage: dbt builds and tests one dataset's models."""

import hashlib
import os
import shutil
from pathlib import Path

from glaneur.bundled import bundled
from glaneur.datasets.definition import Dataset
from glaneur.errors import GlaneurError
from glaneur.settings import NO_TELEMETRY
from glaneur.store.database import Db

# Connection options that dbt's profile has no key for reach libpq through its variables.
LIBPQ_VARIABLES = {
    "sslmode": "PGSSLMODE",
    "sslrootcert": "PGSSLROOTCERT",
    "sslcert": "PGSSLCERT",
    "sslkey": "PGSSLKEY",
    "options": "PGOPTIONS",
}


def project_files(dataset: Dataset) -> dict[Path, Path]:
    """Return the files of the dataset's dbt project, by their place in it."""
    folders = {Path(): bundled("dbt_project")}
    if dataset.models:
        folders[Path("models", dataset.name)] = dataset.models
    return {
        place / file.relative_to(folder): file
        for place, folder in folders.items()
        for file in sorted(folder.rglob("*"))
        if file.suffix in (".sql", ".yml", ".yaml", ".csv", ".md")
    }


def fingerprint(dataset: Dataset) -> str:
    contents = [(str(place), file.read_bytes()) for place, file in project_files(dataset).items()]
    return hashlib.sha256(repr(contents).encode()).hexdigest()[:16]


def working_copy(dataset: Dataset, home: Path) -> Path:
    """dbt writes beside its project, so it gets a copy. Its cache of parsed files outlives the copy."""
    project = home / "dbt" / dataset.name / "project"
    shutil.rmtree(project, ignore_errors=True)
    for place, file in project_files(dataset).items():
        (project / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, project / place)
    return project


def run_dbt(db: Db, dataset: Dataset, home: Path, *arguments: str) -> None:
    """Run dbt in this process, so that it cannot outlive the session that holds the build lock."""
    info = db.info
    environment = {
        LIBPQ_VARIABLES[name]: value
        for name, value in info.get_parameters().items()
        if name in LIBPQ_VARIABLES
    }
    environment |= {
        "DBT_HOST": info.host,
        "DBT_PORT": str(info.port),
        "DBT_DATABASE": info.dbname,
        "DBT_USER": info.user,
        "DBT_ENV_SECRET_PASSWORD": info.password,
    }
    project = working_copy(dataset, home)
    folders = {
        "--project-dir": project,
        "--profiles-dir": project,
        "--target-path": project.parent / "target",
        "--log-path": project.parent,
    }
    os.environ.update(NO_TELEMETRY | environment)
    try:
        from dbt.cli.main import dbtRunner

        options = [f"{option}={folder}" for option, folder in folders.items()]
        result = dbtRunner().invoke(
            [
                *arguments,
                *options,
                "--log-level=none",
                "--log-level-file=info",
                "--no-use-colors",
                "--no-write-json",
            ]
        )
    finally:
        for name in environment:
            del os.environ[name]
    if not result.success:
        failed = [node for node in getattr(result.result, "results", ()) if node.status in ("error", "fail")]
        cause = f"{failed[0].node.name}: {failed[0].message}" if failed else str(result.exception)
        raise GlaneurError(
            f"dbt failed for {dataset.name}, and what was published stays: "
            f"{' '.join(cause.split())[:300]}. See {project.parent / 'dbt.log'}."
        )


def build(db: Db, dataset: Dataset, home: Path) -> None:
    marts = f"+{dataset.name} +{dataset.name}_members"
    run_dbt(db, dataset, home, "build", "--select", marts, "--exclude-resource-type", "unit_test")
