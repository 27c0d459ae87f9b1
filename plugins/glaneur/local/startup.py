"""Starts several services at once, each as soon as those that it needs have answered."""

import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, wait

from filelock import BaseFileLock

from glaneur.local import lifecycle
from glaneur.local.service import Say, Service
from glaneur.local.state import State
from glaneur.settings import Settings


def start_all(settings: Settings, services: Sequence[Service], say: Say) -> Settings:
    """Return settings that lead to these services. If one fails, those that do not need it keep running."""
    starts: dict[str, Future[None]] = {}

    def wait_for(names: Iterable[str]) -> None:
        for name in names:
            if name in starts:
                starts[name].result()

    def start(service: Service, settings: Settings, state: State, lock: BaseFileLock) -> None:
        try:
            lifecycle.start(settings, service, state, say, wait_for)
            starts[service.name].set_result(None)
        except Exception as error:
            starts[service.name].set_exception(error)
        finally:
            lock.release()

    reserved: list[int] = []
    for service in services:
        lock = lifecycle.lock(settings.home, service)
        lock.acquire()
        try:
            state = lifecycle.plan(settings, service, reserved)
        except Exception:
            lock.release()
            wait(starts.values())
            raise
        reserved += state.ports
        settings = settings.model_copy(update=service.address(state))
        starts[service.name] = Future()
        # Not an executor's thread, which Ctrl-C would have to wait for until a download ends.
        threading.Thread(target=start, args=(service, settings, state, lock), daemon=True).start()
    wait(starts.values())
    wait_for(starts)
    return settings
