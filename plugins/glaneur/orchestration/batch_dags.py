"""The two DAGs of batch mode. They exist only while GLANEUR_LLM_BATCH is set."""

from airflow.sdk import DAG, Asset, CronTriggerTimetable, task

from glaneur import queues
from glaneur.names import ACCEPTED_READINGS, FOLLOW_UP_DAG, SUBMIT_DAG
from glaneur.orchestration.site_dag import START
from glaneur.settings import load_settings


@task(queue=queues.MODEL)
def submit() -> None:
    """Send the questions that wait to the model's batch API."""
    from glaneur.orchestration import tasks

    tasks.submit_batches()


@task(outlets=[Asset(ACCEPTED_READINGS)], queue=queues.MODEL)
def follow_up() -> None:
    """Take in the batches that have ended, then read and check their documents."""
    from glaneur.orchestration import tasks

    tasks.follow_up_batches()


def batch_dags() -> dict[str, DAG]:
    dags = {}
    # No retries: the next run is never far.
    schedules = ((SUBMIT_DAG, "20,50 * * * *", submit), (FOLLOW_UP_DAG, "*/10 * * * *", follow_up))
    for dag_id, cron, only_task in schedules if load_settings().batch_mode else ():
        schedule = CronTriggerTimetable(cron, timezone="UTC")
        with DAG(dag_id, schedule=schedule, start_date=START, catchup=False, max_active_runs=1) as dags[
            dag_id
        ]:
            only_task()
    return dags
