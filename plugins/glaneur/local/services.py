"""Starts the services that the user has not named, and stops them."""

from pathlib import Path
from typing import Any, Literal

from glaneur.local.airflow import AIRFLOW
from glaneur.local.model import MODEL
from glaneur.local.postgres import POSTGRES
from glaneur.local.s3 import S3
from glaneur.local.service import Say, Service
from glaneur.local.state import load
from glaneur.settings import PREFIX, Settings

Name = Literal["postgres", "s3", "model", "airflow"]

SERVICES = (POSTGRES, S3, MODEL, AIRFLOW)
"""In the order in which they start, and in which their locks are taken."""


def ensure(settings: Settings, *names: Name, say: Say = lambda message: None) -> Settings:
    """Start each named service unless it is set or running, and return settings that lead to them all."""
    missing: list[Service] = []
    for service in SERVICES:
        if (service.name in names or "airflow" in names) and not _is_set(settings, service):
            state = load(settings.home, service.name)
            # Airflow's options hold the others' addresses, which are not known while one is missing.
            undecided = service is AIRFLOW and bool(missing)
            if state.options == service.options(settings) and state.is_up() and not undecided:
                settings = settings.model_copy(update=service.address(state))
            else:
                missing.append(service)
    if missing:
        from glaneur.local.lifecycle import start_all

        settings = start_all(settings, missing, say)
        _restart_airflow_if_stale(settings.home, say)
    return settings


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


def _restart_airflow_if_stale(home: Path, say: Say) -> None:
    """Restart a running Airflow, with its own settings, if a service that it uses has changed address."""
    airflow = load(home, AIRFLOW.name)
    if not any(process.find() for process in airflow.processes):
        return
    its = redirected = _settings_from(airflow.options)
    for service in SERVICES:
        state = load(home, service.name)
        if state.is_used_by(its):
            redirected = redirected.model_copy(update=service.address(state))
    if redirected.environment() != its.environment():
        ensure(redirected, "airflow", say=say)


def _settings_from(environment: dict[str, str]) -> Settings:
    """Undo `Settings.environment`, taking nothing from this process's own variables."""
    values: dict[str, Any] = {
        name: environment.get(PREFIX + name.upper(), field.default)
        for name, field in Settings.model_fields.items()
    }
    return Settings(**values)
