"""A real Redis broker on loopback, and `glaneur serve` processes that stand in for other machines."""

import os
import secrets
import signal
import socket
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from redis import Redis, RedisError

from glaneur.local.process import Command, Process, end, spawn


def eventually(condition: Callable[[], object], seconds: float = 600) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.3)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def running(
    name: str, arguments: Sequence[str | Path], folder: Path, environment: dict[str, str]
) -> Iterator[Process]:
    folder.mkdir(parents=True, exist_ok=True)
    process = spawn(Command(name, arguments, folder, os.environ | environment), folder)
    try:
        yield process
    finally:
        end([process], signal.SIGKILL, 10)


def serving(home: Path, environment: dict[str, str], *arguments: str) -> AbstractContextManager[Process]:
    program = [sys.executable, "-m", "glaneur.cli", "serve", *arguments]
    return running(arguments[0], program, home, environment | {"GLANEUR_HOME": str(home)})


@contextmanager
def broker(folder: Path) -> Iterator[str]:
    """Yield its address."""
    port, password = free_port(), secrets.token_hex(16)
    url, file = f"redis://:{password}@127.0.0.1:{port}/0", folder / "redis.conf"
    folder.mkdir(mode=0o700)
    file.write_text(f'bind 127.0.0.1\nport {port}\nrequirepass {password}\nsave ""\n')

    def answers() -> bool:
        with suppress(RedisError), Redis.from_url(url) as redis:
            return bool(redis.ping())
        return False

    with running("redis", ["redis-server", file], folder, {}):
        eventually(answers, 60)
        yield url
