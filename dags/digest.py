"""The Airflow DAG that writes the morning digest."""

from glaneur.orchestration.digest_dag import digest_dag

dag = digest_dag()
