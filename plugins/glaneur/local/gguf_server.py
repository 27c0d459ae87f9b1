"""Runs llama.cpp's OpenAI-compatible server in this process, for a user's own GGUF file."""

import signal
from pathlib import Path

import xllamacpp

from glaneur.errors import ModelUnavailableError
from glaneur.local.cores import usable_cores
from glaneur.local.inference.network import CONTEXT_TOKENS
from glaneur.local.inference.on_demand import IDLE_SECONDS


def serve(weights: Path, name: str, key: str, host: str, port: int) -> None:
    """Serve the model until SIGTERM or SIGINT."""
    params = xllamacpp.CommonParams()
    params.model.path = str(weights)
    params.model_alias = {name}
    params.hostnames = [host]
    params.port = port
    params.api_keys = [key]
    params.n_ctx = CONTEXT_TOKENS
    params.n_parallel = 1
    params.cache_prompt = True
    params.cache_ram_mib = 512
    params.sleep_idle_seconds = IDLE_SECONDS
    params.ui = False
    params.endpoint_slots = False
    params.offline = True
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = usable_cores()
    params.cpuparams.poll = params.cpuparams_batch.poll = 0
    # Blocked before the server makes its threads, so that none of them takes the signal from sigwait.
    stop_signals = {signal.SIGTERM, signal.SIGINT}
    signal.pthread_sigmask(signal.SIG_BLOCK, stop_signals)
    try:
        server = xllamacpp.Server(params)
    except RuntimeError as error:
        raise ModelUnavailableError(f"Cannot serve {weights} on port {port} ({error}).") from error
    signal.sigwait(stop_signals)
    del server
