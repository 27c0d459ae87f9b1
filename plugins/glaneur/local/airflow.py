"""Describes how to start the embedded Airflow, and how to log in to it."""

from dataclasses import dataclass, field, replace

from glaneur import queues
from glaneur.bundled import PACKAGE
from glaneur.errors import ServiceError
from glaneur.local import airflow_keys
from glaneur.local.airflow_keys import airflow_folder
from glaneur.local.model import MODEL
from glaneur.local.ports import LOOPBACK
from glaneur.local.process import Command, serve_command
from glaneur.local.service import Say, Service
from glaneur.local.state import State, load
from glaneur.settings import Settings

COMPONENTS = ("api-server", "dag-processor", "scheduler")
EMBEDDED_MODEL_SLOTS = 1
OWN_MODEL_SLOTS = 4


@dataclass(frozen=True)
class AirflowAccess:
    url: str
    username: str
    password: str = field(repr=False)

    @property
    def backoffice(self) -> str:
        return f"{self.url}/glaneur/"


def access(settings: Settings) -> AirflowAccess:
    """Return the address and login of the running Airflow."""
    state = load(settings.home, AIRFLOW.name)
    if not state.is_up():
        raise ServiceError("Airflow is not running. Start it with `glaneur up`.")
    return AirflowAccess(_url(state), airflow_keys.USERNAME, airflow_keys.password(airflow_folder(settings)))


def _url(state: State) -> str:
    return f"http://{LOOPBACK}:{state.ports[0]}"


def _prepare(settings: Settings, state: State, say: Say) -> list[Command]:
    from glaneur.local.airflow_setup import set_up

    embedded_model = load(settings.home, MODEL.name).is_used_by(settings)
    set_up(settings, EMBEDDED_MODEL_SLOTS if embedded_model else OWN_MODEL_SLOTS, say)

    def component(name: str, *flags: str) -> Command:
        return serve_command(f"airflow-{name}", [name, *flags], settings, airflow_folder(settings))

    def worker(name: str, served: tuple[str, ...], slots: int) -> Command:
        flags = (f"--api-url={_url(state)}", f"--queues={','.join(served)}", f"--concurrency={slots}")
        return replace(component("worker", *flags), name=f"airflow-{name}", after=("s3", "model"))

    workers = [worker("worker", queues.LONG, 4), worker("watch-worker", (queues.DEFAULT,), 2)]
    return [
        component("api-server", f"--port={state.ports[0]}"),
        component("dag-processor", f"--api-url={_url(state)}"),
        # It starts tasks at once, and they need the other services.
        replace(component("scheduler", f"--api-url={_url(state)}"), after=("s3", "model")),
        *(workers if settings.broker_url else ()),
    ]


def _is_ready(settings: Settings, state: State) -> bool:
    from glaneur.local.health import healthy_components

    first = state.processes[0].find()
    return first is not None and healthy_components(_url(state), since=first.create_time()) == set(COMPONENTS)


AIRFLOW = Service(
    name="airflow",
    title="Airflow",
    prepare=_prepare,
    is_ready=_is_ready,
    options=lambda settings: {
        **settings.environment(),
        "installation": str(PACKAGE),
        "users": str(airflow_keys.users(airflow_folder(settings))),
    },
    after=("postgres",),
    stop_timeout=3,
)
