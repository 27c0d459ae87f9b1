"""The Airflow DAGs of maintenance and audit."""

from glaneur.orchestration.upkeep_dags import upkeep_dags

globals().update(upkeep_dags())
