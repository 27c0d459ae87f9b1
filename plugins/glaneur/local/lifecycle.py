"""Starts and stops one service. Whoever changes a service holds its lock."""

import time
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock

from glaneur.errors import ServiceError
from glaneur.local import ports
from glaneur.local.process import end, failure, spawn
from glaneur.local.service import Say, Service
from glaneur.local.state import State, load, save, state_file
from glaneur.messages import Message
from glaneur.settings import Settings

START_SECONDS = 300


def lock(home: Path, service: Service) -> BaseFileLock:
    path = state_file(home, service.name).with_suffix(".lock")
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ServiceError(
            Message(
                "home_not_writable",
                "Cannot create {path}: {cause}. Check GLANEUR_HOME.",
                path=path.parent,
                cause=error.strerror,
            )
        ) from None
    return FileLock(path, mode=0o600)


def plan(settings: Settings, service: Service, reserved: Collection[int]) -> State:
    """Settle a service's address, so that others can be told of it before it has started."""
    state, options = load(settings.home, service.name), service.options(settings)
    if state.is_up() and state.options == options:
        return state
    stop(settings.home, service)
    state = State(ports.choose(service.ports, state.ports, reserved), state.secret, options)
    save(settings.home, service.name, state)
    return state


def start(
    settings: Settings, service: Service, state: State, say: Say, wait_for: Callable[[Iterable[str]], None]
) -> None:
    if state.answered:
        return
    wait_for(service.after)
    say(f"Starting {service.title}")
    try:
        for command in service.prepare(settings, state, say):
            wait_for(command.after)
            state.processes.append(spawn(command, settings.home))
            save(settings.home, service.name, state)
        _await_answer(settings, service, state)
    except Exception as error:
        stop(settings.home, service)
        if isinstance(error, OSError):
            raise ServiceError(
                Message(
                    "service_not_started",
                    "Cannot start {service:translated}: {cause}.",
                    service=service.title,
                    cause=error,
                )
            ) from error
        raise
    state.answered = True
    save(settings.home, service.name, state)


def stop(home: Path, service: Service) -> bool:
    state = load(home, service.name)
    if not state.processes:
        return False
    # Until it is gone, other commands must wait for the lock and not take it for running.
    state.answered = False
    # A full disk must not keep it running. The old file will name only dead processes, as after a crash.
    with suppress(OSError):
        save(home, service.name, state)
    ran = end(state.processes, service.stop_signal, service.stop_patience)
    state.processes = []
    with suppress(OSError):
        save(home, service.name, state)
    return ran


def _await_answer(settings: Settings, service: Service, state: State) -> None:
    deadline = time.monotonic() + START_SECONDS
    while not service.answers(settings, state):
        for process in state.processes:
            if not process.find():
                stopped = Message("process_stopped", "{name} stopped as it started", name=process.name)
                raise failure(settings.home, process.name, stopped)
        if time.monotonic() > deadline:
            name = state.processes[0].name
            silent = Message(
                "process_silent", "{name} gave no answer in {seconds} s", name=name, seconds=START_SECONDS
            )
            raise failure(settings.home, name, silent)
        time.sleep(0.1)
