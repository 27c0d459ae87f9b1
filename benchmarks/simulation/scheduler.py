"""Stands in for Airflow, and gives a simulation a workspace of its own."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from glaneur.acquire.site import Interval
from glaneur.errors import CheckError, ConnectorError, FrozenError, ModelUnavailableError
from glaneur.extract.model import Endpoint
from glaneur.local.services import ensure, stop
from glaneur.pipeline.job.opening import open_job
from glaneur.pipeline.job.steps import Steps
from glaneur.pipeline.runner import run_stages
from glaneur.quality.run_incidents import finish_run
from glaneur.settings import Settings
from glaneur.store.runs import Summary
from glaneur.store.workspace import Workspace

from .stand_ins import Clock

RETRY_MINUTES = [5, 10]
LONGEST_WAIT = timedelta(hours=12)


@contextmanager
def scratch_workspace() -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # Given here, the user's own services and limits are not read from the environment.
        settings = Settings.model_construct(
            home=folder / "home", connectors=folder, datasets=folder / "datasets"
        )
        try:
            yield Workspace.from_settings(ensure(settings, "postgres"))
        finally:
            stop(settings)


def no_model() -> Endpoint:
    raise ModelUnavailableError("The simulated pages are meant to need no model.")


def scheduled_run(
    workspace: Workspace,
    clock: Clock,
    site: str,
    watch: Callable[[], object] = lambda: None,
    model: Callable[[], Endpoint] = no_model,
) -> Summary:
    """Wait and retry as the site's DAG does."""
    retries = list(RETRY_MINUTES)
    interval = Interval(clock.now - timedelta(days=1), clock.now)
    while True:
        with open_job(workspace, site, interval, f"night of {interval.end:%F}") as job:
            steps = Steps(job.run)
            busy = run_stages(job, steps, interval, model, until="capture")
            if steps.waits and max(steps.waits) < interval.end + LONGEST_WAIT:
                clock.set(max(steps.waits))
                continue
            if busy and not steps.failures:
                run_stages(job, steps, interval, model, start="extract")
            hopeless = (CheckError, ConnectorError, FrozenError)
            again = bool(retries and steps.failures and not isinstance(steps.failures[0], hopeless))
            summary = finish_run(job.run, may_retry=again)
        if not again:
            return summary
        clock.sleep(60 * retries.pop(0))
        watch()
