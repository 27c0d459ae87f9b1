"""The daily maintenance and audit. They run after the night's collection and before the digest."""

from airflow.sdk import DAG, CronTriggerTimetable, task
from airflow.sdk.exceptions import AirflowFailException

from glaneur import queues
from glaneur.errors import GlaneurError
from glaneur.messages import joined
from glaneur.orchestration.site_dag import RETRIES, START
from glaneur.settings import load_settings


@task(queue=queues.PUBLISH)
def maintain() -> None:
    """Remove old logs, and finish interrupted erasures."""
    from glaneur.operations.upkeep import maintenance
    from glaneur.orchestration.tasks import workspace

    if errors := maintenance.maintain(workspace()).errors:
        raise GlaneurError(joined(errors))


@task(queue=queues.PUBLISH)
def audit() -> None:
    """Check rows against blobs, look for stuck documents, and compare published with delivered."""
    from glaneur.operations.upkeep.audit import audit as run_audit
    from glaneur.orchestration.tasks import workspace

    if problems := run_audit(workspace(), quick=True).problems:
        raise AirflowFailException(" ".join(f"{one.kind}: {one.count}. {one.message}" for one in problems))


def upkeep_dags() -> dict[str, DAG]:
    dags, zone = {}, load_settings().timezone.key
    for dag_id, cron, only_task in (
        ("glaneur.maintenance", "0 6 * * *", maintain),
        ("glaneur.audit", "30 6 * * *", audit),
    ):
        schedule = CronTriggerTimetable(cron, timezone=zone)
        with DAG(
            dag_id,
            schedule=schedule,
            start_date=START,
            catchup=False,
            max_active_runs=1,
            default_args=RETRIES,
        ) as dag:
            only_task()
        dags[dag_id] = dag
    return dags
