"""Starts and stops services. Whoever changes a service holds its lock."""

import threading
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock

from glaneur.errors import ServiceError
from glaneur.local import ports
from glaneur.local.process import end, error_from_log, spawn
from glaneur.local.service import Say, Service
from glaneur.local.state import State, load, save, state_file
from glaneur.messages import Message
from glaneur.settings import Settings

START_SECONDS = 300


def start_all(settings: Settings, services: Sequence[Service], say: Say) -> Settings:
    """Start services in parallel, and return settings that lead to them.

    Each waits for those that it needs. If one fails, those that do not need it keep running.
    """
    starts: dict[str, Future[None]] = {}
    reserved: list[int] = []

    def wait_for(names: Iterable[str]) -> None:
        for name in names:
            if name in starts:
                starts[name].result()

    def plan_and_start(service: Service, settings: Settings, planned: Future[State]) -> None:
        try:
            with lock(settings.home, service):
                planned.set_result(plan(settings, service, reserved))
                start(settings, service, planned.result(), say, wait_for)
            starts[service.name].set_result(None)
        except Exception as error:
            starts[service.name].set_exception(error)

    for service in services:
        planned: Future[State] = Future()
        started = starts[service.name] = Future()
        # Not an executor's thread, which Ctrl-C would have to wait for until a download ends.
        threading.Thread(target=plan_and_start, args=(service, settings, planned), daemon=True).start()
        either: list[Future[Any]] = [planned, started]
        wait(either, return_when=FIRST_COMPLETED)
        if not planned.done():
            break
        reserved += planned.result().ports
        settings = settings.model_copy(update=service.address(planned.result()))
    wait(starts.values())
    wait_for(starts)
    return settings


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
    """Choose a service's ports, so that others can be given its address before it starts.

    A service that is running with other options is stopped.
    """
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
    """Start a service's processes, and wait until it is ready. On failure, stop them."""
    if state.answered:
        return
    wait_for(service.after)
    say(f"Starting {service.title}")
    try:
        for command in service.prepare(settings, state, say):
            wait_for(command.after)
            state.processes.append(spawn(command, settings.home))
            save(settings.home, service.name, state)
        _wait_until_ready(settings, service, state)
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
    """Stop a service, and return whether it was running."""
    state = load(home, service.name)
    if not state.processes:
        return False
    # Until it is gone, other commands must wait for the lock and not take it for running.
    state.answered = False
    # A full disk must not keep it running. The old file will name only dead processes, as after a crash.
    with suppress(OSError):
        save(home, service.name, state)
    ran = end(state.processes, service.stop_signal, service.stop_timeout)
    state.processes = []
    with suppress(OSError):
        save(home, service.name, state)
    return ran


def _wait_until_ready(settings: Settings, service: Service, state: State) -> None:
    deadline = time.monotonic() + START_SECONDS
    while not service.is_ready(settings, state):
        for process in state.processes:
            if not process.find():
                stopped = Message("process_stopped", "{name} stopped as it started", name=process.name)
                raise error_from_log(settings.home, process.name, stopped)
        if time.monotonic() > deadline:
            name = state.processes[0].name
            silent = Message(
                "process_silent", "{name} gave no answer in {seconds} s", name=name, seconds=START_SECONDS
            )
            raise error_from_log(settings.home, name, silent)
        time.sleep(0.1)
