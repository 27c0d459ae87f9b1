"""Calls the health endpoints of Airflow and the other servers."""

import http.client
import json
import urllib.request
from datetime import datetime

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def get(url: str | urllib.request.Request) -> bytes | None:
    """Return the body of a successful answer, or None for any other outcome. No proxy is consulted."""
    try:
        with DIRECT.open(url, timeout=5) as response:
            return bytes(response.read())
    except (OSError, ValueError, http.client.HTTPException):
        return None


def healthy_components(airflow_url: str, since: float = 0) -> set[str]:
    """Return the parts of Airflow that work, and have said so after the time `since`.

    The status is 200 whatever is down, and a killed scheduler passes for healthy for 30 s more.
    """
    try:
        health = json.loads(get(f"{airflow_url}/api/v2/monitor/health") or "")
        healthy = {"api-server"} if health["metadatabase"]["status"] == "healthy" else set()
        for part in ("scheduler", "dag_processor"):
            status, heartbeat = health[part]["status"], health[part][f"latest_{part}_heartbeat"]
            if status == "healthy" and datetime.fromisoformat(heartbeat).timestamp() > since:
                healthy.add(part.replace("_", "-"))
    except (ValueError, KeyError):
        return set()
    return healthy
