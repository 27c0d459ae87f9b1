"""The services that the stages work with."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from glaneur import storage_errors
from glaneur.settings import Settings
from glaneur.store.database import Connect, Db, connect_to, session
from glaneur.store.migrate import migrate

if TYPE_CHECKING:
    from glaneur.store.blobs import Blobs


@dataclass
class Workspace:
    """Safe to share between threads: each opens its own `database()`."""

    settings: Settings
    connect: Connect
    reveal: Callable[[str], str | None] | None = None
    """Where the sites' secrets come from, if not from the settings alone."""

    @classmethod
    def from_settings(cls, settings: Settings) -> "Workspace":
        if settings.database_url is None:
            raise storage_errors.no_database_url()
        return cls(settings, connect_to(settings.database_url.get_secret_value()))

    @contextmanager
    def database(self) -> Iterator[Db]:
        with session(self.connect) as db:
            migrate(db, self.connect)
            yield db

    @cached_property
    def blobs(self) -> "Blobs":
        # boto3 takes a third of a second to import, and only the stages need it.
        from glaneur.store.blobs import Blobs

        blobs = Blobs(self.settings)
        blobs.ensure_bucket()
        return blobs


def prepare(settings: Settings) -> Workspace:
    """Migrate the database and create the bucket, which also proves that both accept us."""
    workspace = Workspace.from_settings(settings)
    with workspace.database():
        _ = workspace.blobs
    return workspace
