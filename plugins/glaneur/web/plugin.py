"""What Airflow loads, through the entry point `airflow.plugins`."""

from airflow.plugins_manager import AirflowPlugin


class Backoffice(AirflowPlugin):
    name = "glaneur"
