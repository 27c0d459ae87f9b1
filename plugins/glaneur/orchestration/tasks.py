"""What each task does: call a phase of the pipeline, and tell Airflow how it went."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, cast

import psycopg
from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.sdk import get_current_context
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

from glaneur.acquire.site import Interval
from glaneur.errors import CheckError, ConnectorError, GlaneurError, InputError
from glaneur.extract.model import Endpoint
from glaneur.orchestration.names import CONNECTION
from glaneur.pipeline import phases
from glaneur.pipeline.job import Job
from glaneur.pipeline.opening import open_job
from glaneur.pipeline.publishing import publish_datasets
from glaneur.pipeline.workspace import Workspace
from glaneur.settings import load_settings
from glaneur.store.masking import mask
from glaneur.store.runs import cancel_abandoned


def workspace() -> Workspace:
    return Workspace(
        load_settings(), lambda: cast(psycopg.Connection[Any], PostgresHook(CONNECTION).get_conn())
    )


def interval() -> Interval:
    """A run that was triggered by hand with no date stands for the day before it."""
    run = get_current_context()["dag_run"]
    end = run.data_interval_end or run.run_after
    return Interval(run.data_interval_start or end - timedelta(days=1), end)


@contextmanager
def site_job(site: str) -> Iterator[Job]:
    """Fail the task if one of its steps fails, with a retry only where waiting can help."""
    try:
        with open_job(workspace(), site, interval(), get_current_context()["run_id"]) as job:
            yield job
            if job.failures:
                job.run.finish()
                raise job.failures[0]
    except (CheckError, ConnectorError, InputError) as error:
        raise AirflowFailException(mask(str(error))) from None
    except GlaneurError as error:
        raise GlaneurError(mask(str(error))) from None


def collect(site: str) -> bool:
    with site_job(site) as job:
        cancel_abandoned(job.db)
        busy = phases.collect(job, interval())
        if not busy:
            job.run.finish()
    return busy


def extract(site: str) -> None:
    with site_job(site) as job:
        phases.extract(job, lambda: Endpoint.from_settings(job.workspace.settings))


def check(site: str) -> None:
    with site_job(site) as job:
        phases.check(job)
        summary = job.run.finish()
    if summary.status == "failed":
        # Airflow gives a DAG run the state of its last task.
        raise AirflowFailException(" ".join(summary.errors))
    if not summary.counters["accepted"]:
        raise AirflowSkipException("No reading was accepted, so there is nothing to publish.")


def publish() -> None:
    if errors := [publication.error for publication in publish_datasets(workspace()) if publication.error]:
        raise GlaneurError(" ".join(errors))
