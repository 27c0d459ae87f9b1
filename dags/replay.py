"""The Airflow DAG that replays, started by hand."""

from glaneur.orchestration.replay_dag import replay_dag

dag = replay_dag()
