"""The names by which Airflow knows Glaneur's parts."""

CONNECTION = "glaneur_postgres"
MODEL_POOL = "glaneur_model"
WATCH_POOL = "glaneur_watch"
ACCEPTED_READINGS = "glaneur_accepted_readings"
PUBLISH_DAG = "glaneur.publish"
WATCH_DAG = "glaneur.watch"
REPLAY_DAG = "glaneur.replay"
SUBMIT_DAG = "glaneur.batch_submit"
FOLLOW_UP_DAG = "glaneur.batch_follow_up"


def site_dag_id(site: str) -> str:
    return f"site.{site}"
