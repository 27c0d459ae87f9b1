"""The embedded model, as a service."""

from pydantic import SecretStr

from glaneur.local.ports import LOOPBACK
from glaneur.local.process import Command, serve_command
from glaneur.local.service import Say, Service
from glaneur.local.state import State
from glaneur.local.weights import chosen_model, model_file
from glaneur.settings import Settings


def _prepare(settings: Settings, state: State, say: Say) -> list[Command]:
    model_file(settings, say)
    own = settings.model_copy(update=_address(state))
    return [serve_command("model", ["model", f"--port={state.ports[0]}"], own, settings.home)]


def _answers(settings: Settings, state: State) -> bool:
    from glaneur.local.health import get

    return get(state.ports[0], "/health") is not None


def _address(state: State) -> dict[str, object]:
    return {
        "llm_url": f"http://{LOOPBACK}:{state.ports[0]}/v1",
        "llm_model": state.options.get("model"),
        "llm_key": SecretStr(state.secret),
    }


MODEL = Service(
    name="model",
    title="the model",
    prepare=_prepare,
    answers=_answers,
    setting="llm_url",
    address=_address,
    options=lambda settings: {"model": chosen_model(settings)},
    stop_patience=1,
)
