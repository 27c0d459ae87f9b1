"""Runs one command, and measures it."""

import os
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

import psutil

from glaneur.local.state import load
from glaneur.settings import NO_TELEMETRY, Settings
from rows.bench import Json, require

PATIENCE_SECONDS = 900
# LiteLLM, which Crawl4AI uses, would download its list of prices.
OFFLINE = NO_TELEMETRY | {"LITELLM_LOCAL_MODEL_COST_MAP": "True"}


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float
    megabytes: float
    services: dict[str, float]
    """The CPU seconds that each embedded service spent meanwhile."""
    output: str

    @property
    def figures(self) -> Json:
        own = {"seconds": self.seconds, "cpu_seconds": self.cpu_seconds, "megabytes": self.megabytes}
        others = {f"{name}_cpu_seconds": spent for name, spent in self.services.items() if spent}
        return {name: round(value, 2) for name, value in (own | others).items()}


def timed(command: Sequence[str | Path], settings: Settings, allowed: Sequence[int] = (0,)) -> Timing:
    """Memory is sampled, since the kernel's own peak for a child starts at its parent's."""
    here = settings.home.parent
    own_homes = {"CRAWL4_AI_BASE_DIRECTORY": str(here), "AIRFLOW_HOME": str(here / "airflow")}
    environment = os.environ | OFFLINE | own_homes | settings.environment()
    peak, ended = 0, threading.Event()

    def watch() -> None:
        nonlocal peak
        with suppress(psutil.NoSuchProcess):
            while not ended.wait(0.05):
                peak = max(peak, process.memory_info().rss)
                if time.perf_counter() - started > PATIENCE_SECONDS:
                    process.kill()

    with TemporaryFile("w+") as output, TemporaryFile("w+") as errors:
        before, started = service_seconds(settings), time.perf_counter()
        process = psutil.Popen(command, stdout=output, stderr=errors, env=environment, cwd=here)
        threading.Thread(target=watch, daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        ended.set()
        output.seek(0)
        errors.seek(0)
        failure = f"{' '.join(map(str, command[:4]))} failed: {errors.read()[-2000:]}"
        require(os.waitstatus_to_exitcode(status) in allowed, failure)
        services = {name: spent - before[name] for name, spent in service_seconds(settings).items()}
        return Timing(seconds, usage.ru_utime + usage.ru_stime, peak / 2**20, services, output.read())


def median(timings: Sequence[Timing]) -> Timing:
    return sorted(timings, key=lambda timing: timing.seconds)[len(timings) // 2]


def service_seconds(settings: Settings) -> dict[str, float]:
    """Count each service's processes, with their children alive and dead."""
    spent = dict.fromkeys(("postgres", "s3", "model", "airflow"), 0.0)
    for name in spent:
        for parent in filter(None, (one.find() for one in load(settings.home, name).processes)):
            for process in (parent, *parent.children(recursive=True)):
                with suppress(psutil.NoSuchProcess):
                    spent[name] += sum(process.cpu_times()[:4])
    return spent
