"""The Airflow DAG that watches the others, and sends the alerts."""

from glaneur.orchestration.watch_dag import watch_dag

dag = watch_dag()
