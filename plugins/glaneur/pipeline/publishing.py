"""Normalises and publishes each dataset whose readings or models have changed, one build at a time."""

from dataclasses import dataclass, field

from glaneur.datasets import load_dataset
from glaneur.errors import GlaneurError, first_line
from glaneur.pipeline import normalising
from glaneur.pipeline.job import OUTAGES, Progress
from glaneur.pipeline.stages import reaches
from glaneur.pipeline.workspace import Workspace
from glaneur.publish.commit import commit_items
from glaneur.settings import Settings
from glaneur.store.database import Db, Lock, locked, one
from glaneur.store.incidents import set_incident


@dataclass(frozen=True)
class Publication:
    dataset: str
    built: bool = False
    changes: dict[str, int] = field(default_factory=dict)
    error: str | None = None


def publish_datasets(
    workspace: Workspace, until: str = "publish", progress: Progress = lambda label, done, total: None
) -> list[Publication]:
    """One dataset's failure is returned and opens an incident. The others are still published."""
    publications = []
    with workspace.database() as db, locked(db, Lock.BUILD):
        for row in db.execute("select name from datasets where revision > 0 order by name").fetchall():
            name = row["name"]
            progress(f"{name}: normalise and publish", 0, 1)
            try:
                publication = publish_dataset(db, workspace.settings, name, until)
            except OUTAGES:
                raise
            except GlaneurError as error:
                publication = Publication(name, error=str(error))
            except Exception as error:
                cause = f"Publishing {name} crashed: {type(error).__name__}: {first_line(error)}"
                publication = Publication(name, error=cause)
            progress(f"{name}: normalise and publish", 1, 1)
            set_incident(db, "failed_publish", name, publication.error)
            publications.append(publication)
    return publications


def publication_waits(db: Db) -> bool:
    query = "select from datasets where revision > coalesce(split_part(published, ':', 1)::bigint, 0)"
    return bool(db.execute(query).rowcount)


def publish_dataset(db: Db, settings: Settings, name: str, until: str) -> Publication:
    dataset = load_dataset(name, settings)
    # Read before the build: a run accepted during it raises the revision, and so asks for another.
    state = one(db, "select * from datasets where name = %s", (name,))
    wanted = f"{state['revision']}:{normalising.fingerprint(dataset)}"
    if state["published"] == wanted:
        return Publication(name)
    stale = state["built"] != wanted
    if stale:
        db.execute("update datasets set built = null where name = %s", (name,))
        normalising.build(db, dataset, settings.home)
        db.execute("update datasets set built = %s where name = %s", (wanted, name))
    if not reaches(until, "publish"):
        return Publication(name, stale)
    # dbt's tables are disposable: should this fail because they are gone, the next try builds them again.
    db.execute("update datasets set built = null where name = %s", (name,))
    with db.transaction():
        changes = commit_items(db, name, dataset.retire)
        db.execute("update datasets set published = %s where name = %s", (wanted, name))
    return Publication(name, stale, changes)
