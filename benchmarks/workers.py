"""Two Celery workers share a night, and one is killed. Run `python benchmarks/workers.py`.

It needs redis-server and Chromium. Each worker has its own home, and nothing but PostgreSQL, S3, the broker
and the connector files in common with the other. It fails unless the export equals that of an undisturbed
`glaneur run`, and every host's limits held. A quiet night follows, for the figures of docs/benchmarks.md.
"""

import json
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import psutil
from merging import scratch
from rows.bench import GLANEUR, Json, json_lines, require
from rows.shared_hosts import CONNECTIONS, PAGES, RATE, SITES_A_HOST, Host, hosts, write_connectors
from rows.timing import timed

from glaneur import queues
from glaneur.local import airflow_keys
from glaneur.local.airflow_setup import set_up
from glaneur.local.demo.scheduler import Scheduler
from glaneur.local.health import healthy_components
from glaneur.local.process import Process, end
from glaneur.local.services import ensure
from glaneur.local.state import load
from glaneur.settings import Settings
from glaneur.store.database import one
from glaneur.store.workspace import prepare

sys.path.append(str(Path(__file__).parents[1]))
from tests.cluster import broker, eventually, free_port, serving

# Airflow takes five minutes to give up on a silent task, and five more to retry it.
IMPATIENT = {
    "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT": "45",
    "AIRFLOW__CORE__DEFAULT_TASK_RETRY_DELAY": "5",
}
TASKS = "/api/v2/dags/~/dagRuns/~/taskInstances"


@contextmanager
def installation(served: list[Host]) -> Iterator[Settings]:
    with scratch() as settings:
        folder = settings.home.parent / "connectors"
        write_connectors(folder, served)
        chosen = {"connectors": folder, "requests_per_second": RATE, "connections_per_host": CONNECTIONS}
        unused_model = {"llm_url": served[0].url, "llm_model": "none"}
        yield ensure(settings.model_copy(update=chosen | unused_model), "postgres", "s3")


def export(settings: Settings) -> list[Json]:
    """Leave out what is drawn at random."""
    items = json_lines(timed([GLANEUR, "export", "events"], settings).output)
    return sorted((item | {"id": None, "series_id": None} for item in items), key=lambda item: item["title"])


def usage(process: Process) -> tuple[float, float]:
    """Return the CPU seconds and megabytes of a family, with shared pages counted once."""
    seconds = size = 0.0
    for member in process.family():
        with suppress(psutil.Error):
            seconds += sum(member.cpu_times()[:4])
            size += member.memory_full_info().pss / 2**20
    return seconds, size


def start(stack: ExitStack, settings: Settings) -> tuple[Scheduler, dict[str, Process]]:
    here, port = settings.home.parent, free_port()
    url = f"http://127.0.0.1:{port}"
    environment = settings.environment() | IMPATIENT
    environment["GLANEUR_BROKER_URL"] = stack.enter_context(broker(here / "redis"))
    settings = Settings(**dict(settings) | {"broker_url": environment["GLANEUR_BROKER_URL"]})
    prepare(settings)
    set_up(settings, 2, print)
    processes = {name: load(settings.home, name).processes[0] for name in ("postgres", "s3")}

    def serve(name: str, home: Path, *arguments: str) -> None:
        processes[name] = stack.enter_context(serving(home, environment, *arguments))

    serve("api-server", settings.home, "api-server", f"--port={port}")
    for name in ("killed", "survivor"):
        flags = (f"--api-url={url}", f"--queues={','.join(queues.ALL)}", "--concurrency=4")
        serve(name, here / name, "worker", *flags)
    eventually(lambda: "api-server" in healthy_components(url))
    for name in ("dag-processor", "scheduler"):
        serve(name, settings.home, name, f"--api-url={url}")
    password = airflow_keys.password(settings.home / "airflow")
    return stack.enter_context(closing(Scheduler(url, airflow_keys.USERNAME, password))), processes


def await_sites(api: Scheduler, sites: list[str]) -> None:
    for site in sites:
        eventually(lambda site=site: (runs := api.runs(f"site.{site}")) and runs[0]["end_date"])  # type: ignore[misc]
        require(api.runs(f"site.{site}")[0]["state"] == "success", f"The run of {site} failed.")


def disturbed_night(api: Scheduler, victim: Process, served: list[Host], settings: Settings) -> Json:
    sites = sorted(file.stem for file in settings.connectors.glob("*.py"))
    pages, started = len(served) * SITES_A_HOST * PAGES, time.monotonic()
    eventually(lambda: sum(len(host.arrivals) for host in served) > pages / 3)
    end([victim], signal.SIGKILL, 10)
    await_sites(api, sites)
    with prepare(settings).database() as db:
        eventually(lambda: one(db, "select count(*) from published_items")["count"] == pages)
        alerts = db.execute(
            "select kind from incidents where site is not null and closed_at is null"
        ).fetchall()
    tasks = api.call("GET", TASKS, params={"limit": 100})["task_instances"]
    began = {
        name: len(list((settings.home.parent / name).glob("airflow/logs/dag_id=site.*/*/task_id=*")))
        for name in ("killed", "survivor")
    }
    figures = {
        "sites": len(sites),
        "pages": pages,
        "seconds": round(time.monotonic() - started),
        "site_tasks_begun": began,
        "tasks_retried": sum(task["try_number"] > 1 for task in tasks),
        "queues": sorted({task["queue"] for task in tasks}),
        "hosts": [host.figures() for host in served],
    }
    require(all(began.values()) and figures["tasks_retried"], f"The kill cut no task short: {figures}")
    require(all(host.was_respected() for host in served), f"A host's limit was passed: {figures}")
    require(not alerts, f"Alerts are open: {alerts}")
    return figures


def quiet_night(api: Scheduler, processes: dict[str, Process], settings: Settings) -> Json:
    """Leave out the site that needs a browser."""
    sites = sorted(file.stem for file in settings.connectors.glob("venue*.py"))
    eventually(lambda: not api.call("GET", TASKS, params={"state": ["queued", "running"]})["task_instances"])
    before = {name: usage(process) for name, process in processes.items()}
    for site in sites:
        api.call("POST", f"/api/v2/dags/site.{site}/dagRuns", json={"logical_date": None})
    await_sites(api, sites)
    return {
        "cpu_seconds_a_site": {
            name: round((usage(process)[0] - before[name][0]) / len(sites), 2)
            for name, process in processes.items()
        },
        "idle_megabytes": {name: round(size) for name, (_, size) in before.items()},
    }


def main() -> None:
    with hosts(2) as served:
        with installation(served) as settings:
            timed([GLANEUR, "run"], settings.model_copy(update={"requests_per_second": 1000}))
            expected = export(settings)
        for host in served:
            host.forget()
        with installation(served) as settings, ExitStack() as stack:
            api, processes = start(stack, settings)
            night = disturbed_night(api, processes.pop("killed"), served, settings)
            require(export(settings) == expected, "The export differs from that of an undisturbed run.")
            print(json.dumps({"disturbed_night": night, "same_export": True}), flush=True)
            print(json.dumps({"quiet_night": quiet_night(api, processes, settings)}))


if __name__ == "__main__":
    main()
