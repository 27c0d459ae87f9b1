"""Defines what must be known about a kind of server to start and stop it."""

import signal
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from glaneur.local.process import Command
from glaneur.local.state import State
from glaneur.settings import Settings

Say = Callable[[str], None]


@dataclass(frozen=True)
class Service:
    name: str
    title: str
    prepare: Callable[[Settings, State, Say], Sequence[Command]]
    """Install and initialise what is missing, and return the commands that serve."""
    is_ready: Callable[[Settings, State], bool]
    setting: str | None = None
    """The setting that names the user's own server instead."""
    address: Callable[[State], dict[str, object]] = lambda state: {}
    """The settings that lead to this server."""
    options: Callable[[Settings], dict[str, str]] = lambda settings: {}
    after: tuple[str, ...] = ()
    """The services that must answer before `prepare` is called."""
    ports: int = 1
    stop_signal: signal.Signals = signal.SIGTERM
    stop_timeout: float = 5
