"""Asks Airflow's scheduler for runs, through its REST API."""

from datetime import UTC, datetime
from typing import Any

import httpx

from glaneur.errors import ServiceError, first_line


class Scheduler:
    def __init__(self, url: str, username: str, password: str) -> None:
        self._client = httpx.Client(base_url=url, timeout=60, trust_env=False)
        token = self.call("POST", "/auth/token", json={"username": username, "password": password})
        self._client.headers["Authorization"] = f"Bearer {token['access_token']}"

    def close(self) -> None:
        self._client.close()

    def call(self, method: str, path: str, **options: Any) -> Any:
        """Return the JSON of the answer, or None for what Airflow does not know of."""
        try:
            answer = self._client.request(method, path, **options)
            return None if answer.status_code == 404 else answer.raise_for_status().json()
        except httpx.HTTPError as error:
            raise ServiceError(f"Airflow at {self._client.base_url}: {first_line(error)}.") from error

    def runs(self, dag_id: str, **filters: str) -> list[dict[str, Any]]:
        found = self.call("GET", f"/api/v2/dags/{dag_id}/dagRuns", params={"order_by": "-id", **filters})
        return list(found["dag_runs"]) if found else []

    def give_up_runs(self, dag_id: str, before: datetime) -> None:
        """Fail the runs that an earlier start left unfinished, since a new one would queue behind them."""
        for run in self.runs(dag_id, state="running", start_date_lte=before.isoformat()):
            self.call("PATCH", f"/api/v2/dags/{dag_id}/dagRuns/{run['dag_run_id']}", json={"state": "failed"})

    def ensure_run(self, dag_id: str, since: datetime) -> bool:
        """Trigger the DAG unless its schedule has just done so. Return False if it is too soon to tell."""
        dag = self.call("GET", f"/api/v2/dags/{dag_id}")
        if dag is None:
            return False
        due = dag["next_dagrun_run_after"]
        runs = self.runs(dag_id)
        if any(not run["start_date"] or datetime.fromisoformat(run["start_date"]) > since for run in runs):
            return True
        if due and datetime.fromisoformat(due) <= datetime.now(UTC):
            return False
        self.call("POST", f"/api/v2/dags/{dag_id}/dagRuns", json={"logical_date": None})
        return True
