"""What the transport remembers about each host."""

import time
from contextlib import AbstractContextManager, nullcontext
from typing import Protocol


class Hosts(Protocol):
    """`store.hosts.SharedHosts` holds this for every worker; `LocalHosts` for one with no database."""

    def connection(self, host: str, limit: int) -> AbstractContextManager[None]:
        """Wait until fewer than `limit` requests to the host are under way."""

    def reserve(self, host: str, spacing: float, patience: float) -> float:
        """Return the seconds until the host's next slot, and take it unless that is past `patience`."""

    def postpone(self, host: str, seconds: float) -> None:
        """Give out no slot for that long."""

    def spend(self, quota: int) -> bool:
        """Count a request against today's quota, if any is left."""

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

    def connection(self, host: str, limit: int) -> AbstractContextManager[None]:
        return nullcontext()

    def reserve(self, host: str, spacing: float, patience: float) -> float:
        wait = self._wait(host)
        if wait <= patience:
            self.postpone(host, wait + spacing)
        return wait

    def postpone(self, host: str, seconds: float) -> None:
        self._next_slot[host] = time.monotonic() + max(seconds, self._wait(host))

    def spend(self, quota: int) -> bool:
        self._spent += 1
        return self._spent <= quota

    def robots(self, origin: str) -> str | None:
        return self._robots.get(origin)

    def keep_robots(self, origin: str, text: str) -> None:
        self._robots[origin] = text
