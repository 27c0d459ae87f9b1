"""The DAG that notices what no run reports, sends the outbox and calls the heartbeat."""

from datetime import timedelta

from airflow.sdk import DAG, CronTriggerTimetable, task

from glaneur.names import WATCH_DAG, WATCH_POOL
from glaneur.orchestration.site_dag import START

ABOVE_EVERY_SITE = 10_000


def watch_dag() -> DAG:
    with DAG(
        WATCH_DAG,
        description="Looks for missed runs and dead workers, sends the alerts, and calls the heartbeat.",
        schedule=CronTriggerTimetable("*/5 * * * *", timezone="UTC", run_immediately=True),
        start_date=START,
        catchup=False,
        max_active_runs=1,
    ) as dag:
        watch()
    return dag


# No retries: the next run is never far.
@task(pool=WATCH_POOL, priority_weight=ABOVE_EVERY_SITE, execution_timeout=timedelta(minutes=10))
def watch() -> None:
    from glaneur.monitor.alerts.watch import keep_watch
    from glaneur.settings import load_settings
    from glaneur.store.workspace import Workspace

    settings = load_settings()
    with Workspace.from_settings(settings).database() as db:
        keep_watch(db, settings)
