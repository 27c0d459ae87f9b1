"""Looks at the embedded Airflow's processes, which show a death sooner than any silence does."""

from datetime import UTC, datetime

from glaneur.local.airflow import AIRFLOW
from glaneur.local.state import load
from glaneur.monitor.alerts.scheduler import Processes
from glaneur.settings import Settings


def airflow_processes(settings: Settings) -> Processes | None:
    """Return None if Airflow was never started here, or is starting or stopping."""
    state = load(settings.home, AIRFLOW.name)
    if not state.processes:
        return Processes() if state.ports else None
    if not state.answered:
        return None
    found = {process.name: process.find() for process in state.processes}
    started = max((process.create_time() for process in found.values() if process), default=0)
    return Processes(datetime.fromtimestamp(started, UTC), [name for name in found if not found[name]])
