"""Starts the services that the user has not named, and stops them."""

from typing import Literal

from glaneur.local.model import MODEL
from glaneur.local.postgres import POSTGRES
from glaneur.local.s3 import S3
from glaneur.local.service import Say, Service
from glaneur.local.state import load
from glaneur.settings import Settings

Name = Literal["postgres", "s3", "model", "airflow"]

SERVICES = (POSTGRES, S3, MODEL)
"""In the order in which they start, and in which their locks are taken."""


def ensure(settings: Settings, *names: Name, say: Say = lambda message: None) -> Settings:
    """Start each named service unless it is set or running, and return settings that lead to them all."""
    missing: list[Service] = []
    for service in SERVICES:
        if (service.name in names or "airflow" in names) and not _is_set(settings, service):
            state = load(settings.home, service.name)
            if state.is_up() and state.options == service.options(settings):
                settings = settings.model_copy(update=service.address(state))
            else:
                missing.append(service)
    return _start(settings, missing, say) if missing else settings


def running(settings: Settings) -> set[str]:
    """Return the names of the embedded services that are running."""
    return {service.name for service in SERVICES if load(settings.home, service.name).is_up()}


def stop(settings: Settings, *names: Name) -> list[str]:
    """Stop the named embedded services, or all of them, and return the names of those that ran."""
    from glaneur.local import lifecycle

    stopped = []
    for service in reversed(SERVICES):
        if (not names or service.name in names) and load(settings.home, service.name).ports:
            with lifecycle.lock(settings.home, service):
                if lifecycle.stop(settings.home, service):
                    stopped.append(service.name)
    return stopped


def _is_set(settings: Settings, service: Service) -> bool:
    return service.setting is not None and getattr(settings, service.setting) is not None


def _start(settings: Settings, services: list[Service], say: Say) -> Settings:
    from concurrent.futures import ThreadPoolExecutor
    from contextlib import ExitStack

    from glaneur.local import lifecycle

    with ExitStack() as locks, ThreadPoolExecutor() as pool:
        starts = []
        reserved: list[int] = []
        for service in services:
            locks.enter_context(lifecycle.lock(settings.home, service))
            state = lifecycle.plan(settings, service, reserved)
            reserved += state.ports
            settings = settings.model_copy(update=service.address(state))
            starts.append(pool.submit(lifecycle.start, settings, service, state, say))
        for start in starts:
            start.result()
    return settings
