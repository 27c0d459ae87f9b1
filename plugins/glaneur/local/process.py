"""Starts detached processes, knows them again later, and ends them."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

import psutil

from glaneur.errors import ServiceError
from glaneur.local.private import append_private
from glaneur.messages import Message
from glaneur.settings import NO_TELEMETRY, PREFIX, Settings

TELLING = ("glaneur: ", "FATAL", "Error:", "error:")


@dataclass(frozen=True)
class Command:
    """A program to run. Secrets go in `environment`: any user can read a command line."""

    name: str
    arguments: Sequence[str | Path]
    folder: Path
    environment: Mapping[str, str] = field(repr=False)
    after: tuple[str, ...] = ()
    """The services that must answer before it is run."""


@dataclass(frozen=True)
class Process:
    """A pid alone is not an identity, since pids are reused."""

    name: str
    pid: int
    created: float
    folder: str

    def find(self) -> psutil.Process | None:
        with suppress(psutil.Error):
            found = psutil.Process(self.pid)
            if abs(_created(found) - self.created) < 0.005 and _is_live(found):
                return found
        return None

    def family(self) -> list[psutil.Process]:
        """Return this process and its descendants, or the orphans that it left when it was killed."""
        if leader := self.find():
            with suppress(psutil.Error):
                return [leader, *leader.children(recursive=True)]
        return [other for other in psutil.process_iter() if self._left(other)]

    def _left(self, other: psutil.Process) -> bool:
        with suppress(psutil.Error, OSError):
            in_session = other.pid != self.pid and os.getsid(other.pid) == self.pid
            return in_session and Path(other.cwd()) == Path(self.folder).resolve()
        return False


def serve_command(name: str, arguments: Sequence[str], settings: Settings, folder: Path) -> Command:
    """Return the `glaneur serve` command that a container would run for the same job."""
    inherited = {key: value for key, value in os.environ.items() if not key.upper().startswith(PREFIX)}
    program = [sys.executable, "-P", "-m", "glaneur.cli", "serve"]
    return Command(name, [*program, *arguments], folder, inherited | settings.environment() | NO_TELEMETRY)


def log_file(home: Path, name: str) -> Path:
    return home / "logs" / f"{name}.log"


def spawn(command: Command, home: Path) -> Process:
    """Start a command that outlives this one. The log of its previous start is kept beside the new one."""
    log = log_file(home, command.name)
    with suppress(FileNotFoundError):
        log.replace(log.with_suffix(".previous.log"))
    with append_private(log) as output:
        child = subprocess.Popen(
            command.arguments,
            cwd=command.folder,
            env=command.environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            umask=0o077,
        )
    process = Process(command.name, child.pid, _created(psutil.Process(child.pid)), str(command.folder))
    threading.Thread(target=child.wait, daemon=True).start()
    return process


def complete(command: Command, home: Path, stdin: str = "") -> None:
    """Run a command to its end."""
    with append_private(log_file(home, command.name)) as output:
        status = subprocess.run(
            command.arguments,
            cwd=command.folder,
            env=command.environment,
            input=stdin.encode(),
            stdout=output,
            stderr=output,
            umask=0o077,
        ).returncode
    if status:
        raise failure(home, command.name, Message("process_failed", "{name} failed", name=command.name))


def become(command: Command) -> NoReturn:
    """Replace this process, so that a supervisor's signals reach the server itself."""
    os.umask(0o077)
    os.chdir(command.folder)
    os.execve(command.arguments[0], tuple(command.arguments), command.environment)


def failure(home: Path, name: str, what: Message) -> ServiceError:
    """Return an error that quotes the most telling of the last lines in a process's log."""
    log = log_file(home, name)
    lines = [line.strip() for line in log.read_text(errors="replace").splitlines()[-30:] if line.strip()]
    telling = [line for line in lines if any(word in line for word in TELLING)]
    last = (telling or lines or [""])[-1].removeprefix("glaneur: ")[:300].rstrip(".")
    cause = last or Message("empty_log", "it printed nothing")
    return ServiceError(Message("see_log", "{what}: {cause}. See {log}.", what=what, cause=cause, log=log))


def end(processes: Sequence[Process], ask: signal.Signals, patience: float) -> bool:
    """Ask processes to stop, and kill what is left after `patience` seconds. Return whether any ran."""
    everyone = [member for process in processes for member in process.family()]
    leaders = [leader for process in processes if (leader := process.find())]
    _signal(leaders, ask, patience)
    _signal(everyone, signal.SIGKILL, 10)
    return bool(everyone)


def _signal(targets: Sequence[psutil.Process], number: signal.Signals, patience: float) -> None:
    for target in targets:
        with suppress(psutil.NoSuchProcess):
            target.send_signal(number)
    # psutil.wait_procs would wait for zombies, which nothing reaps in a container without an init.
    deadline = time.monotonic() + patience
    while any(map(_is_live, targets)) and time.monotonic() < deadline:
        time.sleep(0.02)


def _is_live(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        # A zombie whose other threads are still ending has not let go of its ports and files yet.
        ended = process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
        return process.is_running() and not ended
    return False


def _created(process: psutil.Process) -> float:
    """Count from boot, because a creation date moves whenever the clock is set."""
    return process.create_time() - psutil.boot_time()
