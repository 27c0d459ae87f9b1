"""What the transport remembers about each host."""

import time
from contextlib import AbstractContextManager, nullcontext
from typing import Protocol

from glaneur.store.turns import Limits, Turn


class Hosts(Protocol):
    """Each host's rate limit and robots.txt.

    `store.hosts.SharedHosts` holds this for every worker; `LocalHosts` for one with no database.
    """

    def turn(self, host: str, limits: Limits) -> AbstractContextManager[Turn]:
        """Wait for one of the host's connections, take its next slot, and count the request."""

    def postpone(self, host: str, seconds: float) -> None:
        """Give out no slot for that long."""

    def robots(self, origin: str) -> str | None:
        """Return the origin's robots.txt, if it was read recently enough."""

    def keep_robots(self, origin: str, text: str) -> None: ...


class LocalHosts:
    def __init__(self) -> None:
        self._next_slot: dict[str, float] = {}
        self._robots: dict[str, str] = {}
        self._spent = 0

    def _wait(self, host: str) -> float:
        return max(0, self._next_slot.get(host, 0) - time.monotonic())

    def turn(self, host: str, limits: Limits) -> AbstractContextManager[Turn]:
        wait = self._wait(host)
        if wait <= limits.patience:
            self.postpone(host, wait + limits.spacing)
            self._spent += 1
        return nullcontext(Turn(wait, self._spent <= limits.quota))

    def postpone(self, host: str, seconds: float) -> None:
        self._next_slot[host] = time.monotonic() + max(seconds, self._wait(host))

    def robots(self, origin: str) -> str | None:
        return self._robots.get(origin)

    def keep_robots(self, origin: str, text: str) -> None:
        self._robots[origin] = text
