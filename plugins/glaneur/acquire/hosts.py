"""What the transport remembers about each host."""

import time
from typing import Protocol


class Hosts(Protocol):
    """`store.hosts.SharedHosts` holds this for every worker; `LocalHosts` for one with no database."""

    def reserve(self, host: str, spacing: float, patience: float) -> float | None:
        """Take the host's next slot and return the seconds until it, or None if that is past `patience`."""

    def postpone(self, host: str, seconds: float) -> None:
        """Give out no slot for that long."""

    def robots(self, origin: str) -> str | None:
        """Return the origin's robots.txt, if it was read recently enough."""

    def keep_robots(self, origin: str, text: str) -> None: ...


class LocalHosts:
    def __init__(self) -> None:
        self._next_slot: dict[str, float] = {}
        self._robots: dict[str, str] = {}

    def _wait(self, host: str) -> float:
        return max(0, self._next_slot.get(host, 0) - time.monotonic())

    def reserve(self, host: str, spacing: float, patience: float) -> float | None:
        wait = self._wait(host)
        if wait > patience:
            return None
        self.postpone(host, wait + spacing)
        return wait

    def postpone(self, host: str, seconds: float) -> None:
        self._next_slot[host] = time.monotonic() + max(seconds, self._wait(host))

    def robots(self, origin: str) -> str | None:
        return self._robots.get(origin)

    def keep_robots(self, origin: str, text: str) -> None:
        self._robots[origin] = text
