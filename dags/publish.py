"""The Airflow DAG that all sites share: normalise and publish."""

from glaneur.orchestration.publish_dag import publish_dag

dag = publish_dag()
