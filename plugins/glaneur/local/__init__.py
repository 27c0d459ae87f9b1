"""Runs PostgreSQL, S3, the model and Airflow on this machine, unless the settings name other servers."""
