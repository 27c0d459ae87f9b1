"""Publishes what a command has accepted while it goes on reading."""

import time
from collections import Counter
from collections.abc import Callable

from glaneur.pipeline.job.instalment import spell_after
from glaneur.pipeline.publish import Publication, publish_datasets
from glaneur.progress import Progress
from glaneur.store.datasets import publication_waits
from glaneur.store.workspace import Workspace

LOOK_EVERY = 2.0


class Publisher:
    def __init__(self, workspace: Workspace, progress: Progress, tell: Callable[[], None]) -> None:
        self._workspace, self._progress, self._tell = workspace, progress, tell
        self._began = time.monotonic()
        self._due = self._began + spell_after(0)
        self._by_dataset: dict[str, Publication] = {}

    def publish_if_due(self) -> None:
        if time.monotonic() < self._due:
            return
        with self._workspace.database() as db:
            waits = publication_waits(db)
        if waits:
            self.publish()
            self._tell()
        now = time.monotonic()
        # Half a spell, so that it is ready for the end of the next instalment.
        self._due = now + (spell_after(now - self._began) / 2 if waits else min(LOOK_EVERY, spell_after(0)))

    def publish(self, until: str = "publish") -> list[Publication]:
        """Publish now. Return the changes since the start, and the errors that remain."""
        for one in publish_datasets(self._workspace, until, self._progress):
            if earlier := self._by_dataset.get(one.dataset):
                one.built |= earlier.built
                one.changes = dict(Counter(earlier.changes) + Counter(one.changes))
            self._by_dataset[one.dataset] = one
        return list(self._by_dataset.values())
