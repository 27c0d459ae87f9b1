"""Starts several services at once, each as soon as those that it needs have answered."""

import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from glaneur.local import lifecycle
from glaneur.local.service import Say, Service
from glaneur.local.state import State
from glaneur.settings import Settings


def start_all(settings: Settings, services: Sequence[Service], say: Say) -> Settings:
    """Return settings that lead to these services. If one fails, those that do not need it keep running."""
    starts: dict[str, Future[None]] = {}
    reserved: list[int] = []

    def wait_for(names: Iterable[str]) -> None:
        for name in names:
            if name in starts:
                starts[name].result()

    def start(service: Service, settings: Settings, planned: Future[State]) -> None:
        try:
            with lifecycle.lock(settings.home, service):
                planned.set_result(lifecycle.plan(settings, service, reserved))
                lifecycle.start(settings, service, planned.result(), say, wait_for)
            starts[service.name].set_result(None)
        except Exception as error:
            starts[service.name].set_exception(error)

    for service in services:
        planned: Future[State] = Future()
        started = starts[service.name] = Future()
        # Not an executor's thread, which Ctrl-C would have to wait for until a download ends.
        threading.Thread(target=start, args=(service, settings, planned), daemon=True).start()
        either: list[Future[Any]] = [planned, started]
        wait(either, return_when=FIRST_COMPLETED)
        if not planned.done():
            break
        reserved += planned.result().ports
        settings = settings.model_copy(update=service.address(planned.result()))
    wait(starts.values())
    wait_for(starts)
    return settings
