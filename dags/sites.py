"""One Airflow DAG for each connector file."""

from airflow.sdk import get_parsing_context

from glaneur.orchestration.site_dag import site_dags

globals().update(site_dags(only=get_parsing_context().dag_id))
