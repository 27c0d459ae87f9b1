"""The Airflow DAGs that submit questions to the model's batch API, and follow them up."""

from glaneur.orchestration.batch_dags import batch_dags

globals().update(batch_dags())
