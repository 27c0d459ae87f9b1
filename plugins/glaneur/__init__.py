"""What a connector needs, and nothing else."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from glaneur.acquire.connector import connector
    from glaneur.acquire.listed import Entry, Link
    from glaneur.acquire.platforms import icalendar, openagenda, opendatasoft, the_events_calendar
    from glaneur.acquire.secrets import Secret
    from glaneur.acquire.site import Site
    from glaneur.errors import ConnectorError, MissingError

__all__ = [
    "ConnectorError",
    "Entry",
    "Link",
    "MissingError",
    "Secret",
    "Site",
    "connector",
    "icalendar",
    "openagenda",
    "opendatasoft",
    "the_events_calendar",
]

_HOMES = {"Entry": "listed", "Link": "listed", "Secret": "secrets", "Site": "site", "connector": "connector"}


def __getattr__(name: str) -> object:
    # Loaded on first use, so that a command which runs no connector does not wait for lxml.
    if name not in __all__:
        raise AttributeError(f"module 'glaneur' has no attribute {name!r}")
    home = "errors" if name.endswith("Error") else f"acquire.{_HOMES.get(name, 'platforms')}"
    return getattr(import_module(f"glaneur.{home}"), name)
