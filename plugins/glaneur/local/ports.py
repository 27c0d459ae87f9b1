"""Finds free loopback ports."""

import random
import socket
from collections.abc import Collection, Sequence

from glaneur.errors import ServiceError

LOOPBACK = "127.0.0.1"

# Below the range that the kernel lends to outgoing connections, which would take a stopped service's port.
CANDIDATES = range(15_000, 32_000)


def is_free(port: int) -> bool:
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError:
        return False
    return True


def require_free(host: str, port: int) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0]
        raise ServiceError(f"Cannot listen on port {port} of {host}: {reason}.") from None


def choose(count: int, remembered: Sequence[int], reserved: Collection[int] = ()) -> list[int]:
    """Return `count` free ports, keeping each remembered one that no other program has taken."""
    shuffled = random.sample(CANDIDATES, len(CANDIDATES))
    spare = (port for port in shuffled if port not in remembered and port not in reserved and is_free(port))
    kept = [port if is_free(port) else next(spare) for port in remembered[:count]]
    return kept + [next(spare) for _ in range(count - len(kept))]
