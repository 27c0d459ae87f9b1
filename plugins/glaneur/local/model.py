"""Describes how to start and reach the embedded model."""

import sys
from contextlib import suppress
from dataclasses import replace

from pydantic import SecretStr

from glaneur.errors import ModelUnavailableError, ServiceError
from glaneur.language import _
from glaneur.local.ports import LOOPBACK
from glaneur.local.process import Command, serve_command
from glaneur.local.service import Say, Service
from glaneur.local.state import State
from glaneur.local.weights import chosen_model, model_path
from glaneur.messages import Message
from glaneur.settings import Settings

OPENMP = "libgomp.so.1"
# Threads that spin while they wait write four times slower as soon as Airflow takes one of their cores.
SHARE_CORES = {"OMP_WAIT_POLICY": "PASSIVE"}


def _prepare(settings: Settings, state: State, say: Say) -> list[Command]:
    weights = model_path(settings, say)
    own = settings.model_copy(update=_address(state))
    command = serve_command("model", ["model", f"--port={state.ports[0]}"], own, settings.home)
    if weights.is_dir():
        return [command]
    return [replace(command, environment={**SHARE_CORES, **command.environment, **_openmp(settings, say)})]


def _openmp(settings: Settings, say: Say) -> dict[str, str]:
    """Return the variables that supply libgomp, which llama.cpp needs, if the machine lacks it."""
    import ctypes

    from glaneur.local.programs import from_conda_forge

    if sys.platform != "linux":
        return {}
    with suppress(OSError):
        ctypes.CDLL(OPENMP)
        return {}
    try:
        folder = from_conda_forge(settings.cache, "libgomp", say).parent / "lib"
    except ServiceError as error:
        raise ModelUnavailableError(
            Message(
                "openmp_missing",
                "The model needs {library}, and {cause}. Install it (`apt install libgomp1`), or set "
                "GLANEUR_LLM_URL.",
                library=OPENMP,
                cause=error.message,
            )
        ) from error
    # That package has no file of the name that the wheel asks for, but a loaded library answers to it.
    return {"LD_LIBRARY_PATH": str(folder), "LD_PRELOAD": "libgomp.so"}


def _is_ready(settings: Settings, state: State) -> bool:
    from glaneur.local.health import get

    return get(f"http://{LOOPBACK}:{state.ports[0]}/health") is not None


def _address(state: State) -> dict[str, object]:
    return {
        "llm_url": f"http://{LOOPBACK}:{state.ports[0]}/v1",
        "llm_model": state.options.get("model"),
        "llm_key": SecretStr(state.secret),
        # It answers one question at a time, and has no batch API.
        "llm_concurrency": 1,
        "llm_batch": False,
    }


MODEL = Service(
    name="model",
    title=_("the model"),
    prepare=_prepare,
    is_ready=_is_ready,
    setting="llm_url",
    address=_address,
    options=lambda settings: {"model": chosen_model(settings)},
    stop_timeout=1,
)
