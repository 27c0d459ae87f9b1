"""Keeps dbt's documentation in the bucket. It changes with the models, and not with the data."""

import io

from glaneur.datasets import load_dataset
from glaneur.datasets.dbt import Project, document
from glaneur.store import datasets
from glaneur.store.database import Db
from glaneur.store.datasets import publication_waits
from glaneur.store.replays import nights_at_work
from glaneur.store.workspace import Workspace


def lineage_key(dataset: str) -> str:
    return f"reports/lineage/{dataset}.html"


def undocumented(db: Db) -> dict[str, str]:
    """Return the datasets whose documentation is not that of their last build, with its fingerprint."""
    rows = db.execute(
        "select name, built_with from datasets where built_with <> coalesce(documented, '') order by name"
    )
    return {row["name"]: row["built_with"] for row in rows}


def refresh_lineage(workspace: Workspace) -> None:
    """Write the documentation that is out of date, unless a build is in sight, which it would hold up."""
    with workspace.database() as db:
        if publication_waits(db) or nights_at_work(db):
            return
        for name, fingerprint in undocumented(db).items():
            page = document(db, Project.of(load_dataset(name, workspace.settings), workspace.settings))
            workspace.blobs.replace(lineage_key(name), io.BytesIO(page), "text/html; charset=utf-8")
            datasets.note_documented(db, name, fingerprint)
