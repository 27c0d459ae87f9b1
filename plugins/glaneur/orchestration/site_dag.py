"""The factory of site DAGs. It reads the connector files, and makes no database or network call."""

from datetime import UTC, datetime, timedelta

from airflow.sdk import DAG, Asset, CronDataIntervalTimetable, TriggerRule, task

from glaneur import queues
from glaneur.acquire.connector import Connector
from glaneur.acquire.discovery import SITE_NAME, load_connector, site_names
from glaneur.acquire.intervals import midnight
from glaneur.acquire.periods import EARLIEST
from glaneur.errors import ConnectorError
from glaneur.monitor.schedule import Schedule
from glaneur.names import ACCEPTED_READINGS, MODEL_POOL, site_dag_id
from glaneur.orchestration.deadlines import site_deadline
from glaneur.settings import Settings, load_settings

START = datetime(2025, 1, 1, tzinfo=UTC)
BROKEN = Connector(lambda site: (), version=1, dataset="broken")
# The first retry is after Airflow's `default_task_retry_delay`, which is five minutes.
RETRIES = {
    "retries": 2,
    "retry_exponential_backoff": 2.0,
    "execution_timeout": timedelta(hours=6),
}


def site_dags(only: str | None = None) -> dict[str, DAG]:
    """Return the DAGs by id. A worker names the `only` one that it needs, and loads no other connector."""
    settings = load_settings()
    folder = settings.connectors
    dags = {}
    for site in filter(SITE_NAME.fullmatch, site_names(folder)):
        if only in (None, site_dag_id(site)):
            try:
                dag = site_dag(site, load_connector(folder, site), settings)
            except ConnectorError:
                # It keeps its DAG, whose runs fail with the cause.
                dag = site_dag(site, BROKEN, settings)
            dags[dag.dag_id] = dag
    return dags


def site_dag(site: str, connector: Connector, settings: Settings) -> DAG:
    cron, timezone = Schedule.of(site, connector)
    with DAG(
        site_dag_id(site),
        description=f"Collects {site}.",
        schedule=CronDataIntervalTimetable(cron, timezone=timezone),
        # Airflow backfills nothing from before it.
        start_date=midnight(EARLIEST, UTC) if connector.by_date else START,
        # One run makes up for all the missed nights: a dated site's knows which days it still owes.
        catchup=False,
        max_active_runs=1,
        deadline=site_deadline(site, settings),
        default_args={**RETRIES, "priority_weight": connector.priority, "weight_rule": "absolute"},
        tags={"site", str(connector.dataset)[:100]},
        auto_register=False,
    ) as dag:
        queue = queues.BROWSER if connector.browser else queues.COLLECT
        collect.override(queue=queue)(site) >> extract(site) >> check(site)
    return dag


@task.short_circuit
def collect(site: str) -> bool:
    """List, fetch and capture. Skips the other tasks when the listing is unchanged and nothing waits."""
    from glaneur.orchestration import tasks

    return tasks.collect(site)


# The later tasks run after a failure too, so that what did work is still checked and published.
@task(pool=MODEL_POOL, queue=queues.MODEL, trigger_rule=TriggerRule.ALL_DONE)
def extract(site: str) -> None:
    """Read the captures into records."""
    from glaneur.orchestration import tasks

    tasks.extract(site)


@task(outlets=[Asset(ACCEPTED_READINGS)], queue=queues.COLLECT, trigger_rule=TriggerRule.ALL_DONE)
def check(site: str) -> None:
    """Keep the images and judge the run. Ends as skipped if it accepted nothing that needs publishing."""
    from glaneur.orchestration import tasks

    tasks.check(site)
