"""Keeps a dataset's exports in S3, one object for each format."""

import io
from contextlib import closing
from tempfile import TemporaryFile

from glaneur.progress import Progress
from glaneur.publish.dataset import Published
from glaneur.publish.selection import exporters_of, items_of, selection
from glaneur.store import datasets
from glaneur.store.database import Db, one
from glaneur.store.workspace import Workspace

MEDIA_TYPES = {
    "jsonl": "application/jsonl",
    "csv": "text/csv",
    "ics": "text/calendar",
    "jsonld": "application/ld+json",
}


def write_feeds(workspace: Workspace, db: Db, dataset: Published, progress: Progress) -> None:
    """Write the feeds, if an item has changed since they were last all written."""
    state = one(db, "select edition, fed from datasets where name = %s", (dataset.name,))
    if state["fed"] == state["edition"]:
        return
    exporters = exporters_of(dataset)
    for done, (format, write) in enumerate(exporters.items()):
        progress(f"{dataset.name}: feeds", done, len(exporters))
        with TemporaryFile() as file, io.TextIOWrapper(file, encoding="utf-8", newline="") as text:
            with closing(items_of(db, dataset)) as items:
                write(filter(selection(dataset, {}), items), text)
            text.seek(0)
            media_type = f"{MEDIA_TYPES.get(format, 'text/plain')}; charset=utf-8"
            workspace.blobs.replace(f"feeds/{dataset.name}.{format}", file, media_type)
    progress(f"{dataset.name}: feeds", len(exporters), len(exporters))
    datasets.note_fed(db, dataset.name, state["edition"])
