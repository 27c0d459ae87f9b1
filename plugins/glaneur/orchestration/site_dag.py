"""The factory of site DAGs. It reads the connector files, and makes no database or network call."""

from datetime import UTC, datetime, timedelta
from zlib import crc32

from airflow.sdk import DAG, Asset, CronDataIntervalTimetable, TriggerRule, task

from glaneur.acquire.connector import Connector
from glaneur.acquire.discovery import SITE_NAME, load_connector, site_names
from glaneur.errors import ConnectorError
from glaneur.orchestration.names import ACCEPTED_READINGS, MODEL_POOL, site_dag_id
from glaneur.settings import load_settings

START = datetime(2025, 1, 1, tzinfo=UTC)
BROKEN = Connector(lambda site: (), version=1, dataset="broken")
NIGHT_MINUTES = 5 * 60
RETRIES = {
    "retries": 2,
    "retry_delay": timedelta(minutes=5),
    "retry_exponential_backoff": 2.0,
    "execution_timeout": timedelta(hours=6),
}


def night_schedule(site: str) -> str:
    """Give each site its own lasting minute between midnight and five."""
    hour, minute = divmod(crc32(site.encode()) % NIGHT_MINUTES, 60)
    return f"{minute} {hour} * * *"


def site_dags(only: str | None = None) -> dict[str, DAG]:
    """Return the DAGs by id. A worker names the `only` one that it needs, and loads no other connector."""
    folder = load_settings().connectors
    dags = {}
    for site in filter(SITE_NAME.fullmatch, site_names(folder)):
        if only in (None, site_dag_id(site)):
            try:
                dag = site_dag(site, load_connector(folder, site))
            except ConnectorError:
                # It keeps its DAG, whose runs fail with the cause.
                dag = site_dag(site, BROKEN)
            dags[dag.dag_id] = dag
    return dags


def site_dag(site: str, connector: Connector) -> DAG:
    with DAG(
        site_dag_id(site),
        description=f"Collects {site}.",
        schedule=CronDataIntervalTimetable(
            connector.schedule or night_schedule(site), timezone=connector.timezone or "UTC"
        ),
        start_date=START,
        catchup=False,
        max_active_runs=1,
        default_args={**RETRIES, "priority_weight": connector.priority, "weight_rule": "absolute"},
        tags={"site", str(connector.dataset)[:100]},
        auto_register=False,
    ) as dag:
        collect(site) >> extract(site) >> check(site)
    return dag


@task.short_circuit
def collect(site: str) -> bool:
    """List, fetch and capture. Skips the other tasks when the listing is unchanged and nothing waits."""
    from glaneur.orchestration import tasks

    return tasks.collect(site)


# The later tasks run after a failure too, so that what did work is still checked and published.
@task(pool=MODEL_POOL, trigger_rule=TriggerRule.ALL_DONE)
def extract(site: str) -> None:
    """Read the captures into records."""
    from glaneur.orchestration import tasks

    tasks.extract(site)


@task(outlets=[Asset(ACCEPTED_READINGS)], trigger_rule=TriggerRule.ALL_DONE)
def check(site: str) -> None:
    """Keep the images and judge the run. Ends as skipped if it accepted nothing that needs publishing."""
    from glaneur.orchestration import tasks

    tasks.check(site)
