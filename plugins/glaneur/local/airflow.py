"""The embedded Airflow, as a service."""

import json
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from glaneur.bundled import PACKAGE
from glaneur.errors import ServiceError
from glaneur.local import airflow_keys
from glaneur.local.model import MODEL
from glaneur.local.ports import LOOPBACK
from glaneur.local.process import Command, serve_command
from glaneur.local.service import Say, Service
from glaneur.local.state import State, load
from glaneur.settings import Settings

EMBEDDED_MODEL_SLOTS = 1
OWN_MODEL_SLOTS = 4


@dataclass(frozen=True)
class AirflowAccess:
    url: str
    username: str
    password: str = field(repr=False)


def access(settings: Settings) -> AirflowAccess:
    state = load(settings.home, AIRFLOW.name)
    if not state.is_up():
        raise ServiceError("Airflow is not running. Start it with `glaneur up`.")
    return AirflowAccess(_url(state), airflow_keys.USERNAME, airflow_keys.password(airflow_folder(settings)))


def airflow_folder(settings: Settings) -> Path:
    return settings.home / "airflow"


def _url(state: State) -> str:
    return f"http://{LOOPBACK}:{state.ports[0]}"


def _prepare(settings: Settings, state: State, say: Say) -> list[Command]:
    from glaneur.local.airflow_setup import set_up

    embedded_model = load(settings.home, MODEL.name).is_used_by(settings)
    set_up(settings, EMBEDDED_MODEL_SLOTS if embedded_model else OWN_MODEL_SLOTS, say)

    def component(name: str, *flags: str) -> Command:
        return serve_command(f"airflow-{name}", [name, *flags], settings, airflow_folder(settings))

    return [
        component("api-server", f"--port={state.ports[0]}"),
        component("dag-processor", f"--api-url={_url(state)}"),
        # It starts tasks at once, and they need the other services.
        replace(component("scheduler", f"--api-url={_url(state)}"), after=("s3", "model")),
    ]


def _answers(settings: Settings, state: State) -> bool:
    """The status is 200 whatever is down, and a killed scheduler passes for healthy for 30 s more."""
    from glaneur.local.health import get

    body, server = get(state.ports[0], "/api/v2/monitor/health"), state.processes[0].find()
    if body is None or server is None:
        return False
    health = json.loads(body)
    return health["metadatabase"]["status"] == "healthy" and all(
        health[part]["status"] == "healthy"
        and datetime.fromisoformat(health[part][f"latest_{part}_heartbeat"]).timestamp()
        > server.create_time()
        for part in ("scheduler", "dag_processor")
    )


AIRFLOW = Service(
    name="airflow",
    title="Airflow",
    prepare=_prepare,
    answers=_answers,
    options=lambda settings: {**settings.environment(), "installation": str(PACKAGE)},
    after=("postgres",),
    stop_patience=3,
)
