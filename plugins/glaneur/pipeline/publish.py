"""The publish stage: build and commit each dataset that has changed, then update its feeds and webhook."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from glaneur.datasets import load_dataset
from glaneur.datasets.dbt import Project
from glaneur.errors import GlaneurError, message_of
from glaneur.messages import Message, joined
from glaneur.pipeline import normalise, reaches
from glaneur.progress import Progress, no_progress
from glaneur.publish.commit import commit_items
from glaneur.publish.delivery import deliver
from glaneur.publish.feeds import write_feeds
from glaneur.publish.withdrawals import MassWithdrawalError
from glaneur.settings import Settings
from glaneur.store import datasets
from glaneur.store.database import Db, Lock, locked, one
from glaneur.store.incidents import set_incident
from glaneur.store.masking import mask
from glaneur.store.workspace import Workspace


@dataclass
class Publication:
    dataset: str
    built: bool = False
    changes: dict[str, int] = field(default_factory=dict)
    error: Message | None = None


def publish_datasets(
    workspace: Workspace,
    until: str = "publish",
    progress: Progress = no_progress,
    *,
    full_refresh: bool = False,
    allow_withdrawals: Collection[str] = (),
) -> list[Publication]:
    """Publish every dataset. One's failure is returned and opens an incident, and stops no other."""
    with workspace.database() as db:
        with locked(db, Lock.BUILD):
            if full_refresh:
                datasets.forget_builds(db, publish_again=True)
            names = db.execute("select name from datasets where revision > 0 order by name").fetchall()
            publications = [Publication(row["name"]) for row in names]
            for publication in publications:
                name = publication.dataset
                progress(f"{name}: normalise and publish", 0, 1)
                with _watched(db, "failed_publish", publication):
                    _publish(db, workspace.settings, publication, until, name in allow_withdrawals)
                progress(f"{name}: normalise and publish", 1, 1)
        # One sender at a time keeps the order. A slow receiver holds up no build, and no transaction is open.
        for publication in publications if reaches(until, "publish") else ():
            for kind, send in (("failed_feeds", write_feeds), ("failed_webhook", deliver)):
                with locked(db, Lock.SENDING), _watched(db, kind, publication):
                    send(workspace, db, load_dataset(publication.dataset, workspace.settings), progress)
    return publications


@contextmanager
def _watched(db: Db, kind: str, publication: Publication) -> Iterator[None]:
    """Turn a failure into the publication's error and an incident, which the next success closes."""
    cause = None
    try:
        yield
    except Exception as error:
        if db.closed:
            raise
        cause = message_of(error).edited(mask)
        if not isinstance(error, GlaneurError):
            cause = Message(
                "publishing_crashed",
                "Publishing {dataset} crashed: {cause}",
                dataset=publication.dataset,
                cause=cause,
            )
        if publication.error and cause in publication.error.parts():
            return
        publication.error = joined([publication.error, cause])
    set_incident(db, kind, publication.dataset, cause)


def _publish(
    db: Db, settings: Settings, publication: Publication, until: str, allow_withdrawals: bool
) -> None:
    name = publication.dataset
    dataset = load_dataset(name, settings)
    project = Project.of(dataset, settings)
    # Read before the build: a run accepted during it raises the revision, and so asks for another.
    state = one(db, "select * from datasets where name = %s", (name,))
    revision, fingerprint = state["revision"], project.fingerprint
    wanted = datasets.build_mark(revision, fingerprint)
    if state["published"] == wanted:
        return
    if state["built"] != wanted or not datasets.can_build_upon(db, name, fingerprint):
        normalise.build(db, project)
        datasets.note_built(db, name, revision, fingerprint)
        publication.built = True
    if not reaches(until, "publish"):
        return
    try:
        with db.transaction():
            publication.changes = commit_items(db, dataset, allow_withdrawals)
            datasets.note_published(db, name, revision, fingerprint)
    except MassWithdrawalError:
        raise
    except Exception:
        # dbt's tables are disposable: should they be at fault, the next try makes them anew.
        datasets.build_from_nothing(db, name)
        raise
