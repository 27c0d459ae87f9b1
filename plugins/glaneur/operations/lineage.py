"""Keeps dbt's documentation in the bucket. It changes with the models, and not with the data."""

import io

from glaneur.datasets import load_dataset
from glaneur.datasets.dbt import Project, document
from glaneur.pipeline.publish import publication_waits
from glaneur.store.database import Db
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
    """It would hold up the next build, so it is left for later while one is in sight."""
    with workspace.database() as db:
        if publication_waits(db) or nights_at_work(db):
            return
        for name, fingerprint in undocumented(db).items():
            page = document(db, Project.of(load_dataset(name, workspace.settings), workspace.settings))
            workspace.blobs.replace(lineage_key(name), io.BytesIO(page), "text/html; charset=utf-8")
            db.execute("update datasets set documented = %s where name = %s", (fingerprint, name))
