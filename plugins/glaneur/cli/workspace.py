"""Starts the services that a command needs, unless they are set or running."""

from typing import TYPE_CHECKING

from glaneur.cli.terminal import note

if TYPE_CHECKING:
    from glaneur.local.services import Name
    from glaneur.store.workspace import Workspace


def open_workspace(*besides_postgres: "Name") -> "Workspace":
    from glaneur.local.services import ensure
    from glaneur.settings import load_settings
    from glaneur.store.workspace import Workspace

    return Workspace.from_settings(ensure(load_settings(), "postgres", *besides_postgres, say=note))
