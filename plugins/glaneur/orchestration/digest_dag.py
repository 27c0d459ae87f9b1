"""The DAG of the morning digest."""

from datetime import timedelta

from airflow.sdk import DAG, CronTriggerTimetable, get_current_context, task

from glaneur.orchestration.site_dag import RETRIES, START
from glaneur.settings import load_settings


def digest_dag() -> DAG:
    with DAG(
        "glaneur.digest",
        description="Reports on the last 24 hours, each morning.",
        schedule=CronTriggerTimetable("0 8 * * *", timezone=load_settings().timezone.key),
        start_date=START,
        catchup=False,
        max_active_runs=1,
        # It must not wait behind the sites that it reports on.
        default_args={**RETRIES, "execution_timeout": timedelta(minutes=45), "priority_weight": 1000},
    ) as dag:
        write_and_send()
    return dag


@task
def write_and_send() -> None:
    """Write and send the digest. For a channel that is down it waits in the outbox, and nothing fails."""
    from glaneur.monitor.digest.write import write_digest
    from glaneur.orchestration.tasks import workspace

    run, services = get_current_context()["dag_run"], workspace()
    morning = run.run_after.astimezone(services.settings.timezone).date()
    write_digest(services, morning=None if run.run_type == "manual" else morning)
