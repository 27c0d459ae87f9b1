"""Checks the embedded Airflow's processes, which shows a crash sooner than a missed heartbeat."""

from contextlib import suppress
from datetime import UTC, datetime

import psutil

from glaneur.local.airflow import AIRFLOW
from glaneur.local.state import load
from glaneur.monitor.alerts.scheduler import Processes
from glaneur.settings import Settings


def airflow_processes(settings: Settings) -> Processes | None:
    """Return when Airflow started, and which of its processes are dead.

    None means that it was never started here, or is starting or stopping.
    """
    state = load(settings.home, AIRFLOW.name)
    if not state.processes:
        return Processes() if state.ports else None
    if not state.answered:
        return None
    found = {process.name: process.find() for process in state.processes}
    started, dead = 0.0, set(found)
    for name, process in found.items():
        with suppress(psutil.Error):
            if process and process.status() != psutil.STATUS_STOPPED:
                started = max(started, process.create_time())
                dead.remove(name)
    return Processes(datetime.fromtimestamp(started, UTC), sorted(dead))
