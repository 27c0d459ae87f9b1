"""A quiet night under Airflow, and the parsing of many sites' DAGs."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from unittest.mock import patch

from merging import scratch

from glaneur.local.airflow import access
from glaneur.local.demo.scheduler import Scheduler
from glaneur.local.services import ensure
from glaneur.names import site_dag_id
from glaneur.settings import Settings
from rows.bench import Bench, Json, Result, require
from rows.night import SITES, collected_town, require_quiet
from rows.sites import CONNECTOR
from rows.timing import service_seconds, timed

PATIENCE_SECONDS = 600
# Not EmptyOperator: the scheduler marks that one as done without running it.
EMPTY_DAGS = f"""
from airflow.sdk import DAG, get_parsing_context, task

@task
def nothing():
    pass

for name in [f"empty.{{number}}" for number in range({SITES})]:
    if get_parsing_context().dag_id in (None, name):
        with DAG(name, schedule=None):
            nothing()
"""
PARSE = """
import json, sys, time
from airflow.dag_processing.dagbag import DagBag
from glaneur.bundled import bundled

calls = []
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and calls.append(event))
started = time.perf_counter()
bag = DagBag(bundled("dags") / "sites.py")
seconds = time.perf_counter() - started
print(json.dumps({"parse_seconds": seconds, "dags": len(bag.dags), "calls": len(calls)}))
"""


def airflow(bench: Bench) -> Iterator[Result]:
    folder = bench.folder()
    (folder / "empty.py").write_text(EMPTY_DAGS)
    local = "airflow.dag_processing.bundles.local.LocalDagBundle"
    bundles = [
        {"name": "dags-folder", "classpath": local, "kwargs": {}},
        {"name": "empty", "classpath": local, "kwargs": {"path": str(folder)}},
    ]
    empty_dags = [f"empty.{number}" for number in range(SITES)]
    site_dags = [site_dag_id(f"venue_{number}") for number in range(SITES)]
    with collected_town(bench) as place:
        with patch.dict(os.environ, AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_CONFIG_LIST=json.dumps(bundles)):
            login = access(ensure(place.settings, "airflow"))
        with closing(Scheduler(login.url, login.username, login.password)) as api:
            keep_only(api, [*empty_dags, *site_dags])
            run_all(api, empty_dags[:4], place.settings)
            empty = run_all(api, empty_dags, place.settings)
            place.requests.clear()
            ours = run_all(api, site_dags, place.settings)
            require_quiet(place, 1)
    ratio = ours["seconds"] / empty["seconds"]
    yield Result(
        f"A quiet night of {SITES} sites under Airflow",
        f"{ours['seconds']:.1f} s ({ratio:.1f}×)",
        f"One empty task each: {empty['seconds']:.1f} s",
        "within 2×",
        ratio <= 2,
        {"glaneur": ours, "empty": empty},
    )


def wait_until(reached: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not reached():
        require(time.monotonic() < deadline, f"Airflow took over {PATIENCE_SECONDS} s.")
        time.sleep(1)


def keep_only(api: Scheduler, dag_ids: Sequence[str]) -> None:
    """Wait for these DAGs, and pause the shared ones, which would run during one timing and not the other."""
    wait_for_dags(api, dag_ids)
    for dag in api.call("GET", "/api/v2/dags", params={"limit": 100})["dags"]:
        if dag["dag_id"] not in dag_ids:
            api.call("PATCH", f"/api/v2/dags/{dag['dag_id']}", json={"is_paused": True})
    wait_for_rest(api)


def wait_for_dags(api: Scheduler, dag_ids: Sequence[str]) -> None:
    for dag_id in dag_ids:
        wait_until(partial(api.call, "GET", f"/api/v2/dags/{dag_id}"))


def wait_for_rest(api: Scheduler) -> None:
    busy = {"state": ["queued", "running"]}
    wait_until(
        lambda: not api.call("GET", "/api/v2/dags/~/dagRuns/~/taskInstances", params=busy)["task_instances"]
    )


def run_all(api: Scheduler, dag_ids: Sequence[str], settings: Settings) -> Json:
    """Time from the first trigger to the end of the last run, as Airflow recorded it."""
    before, started = service_seconds(settings), datetime.now(UTC)
    run_id = f"timed_{time.monotonic_ns()}"
    for dag_id in dag_ids:
        api.call("POST", f"/api/v2/dags/{dag_id}/dagRuns", json={"dag_run_id": run_id, "logical_date": None})
    for dag_id in dag_ids:
        wait_until(lambda dag_id=dag_id: api.runs(dag_id)[0]["end_date"])  # type: ignore[misc]
    spent = {f"{name}_cpu_seconds": now - before[name] for name, now in service_seconds(settings).items()}
    runs = [api.runs(dag_id)[0] for dag_id in dag_ids]
    require(all(run["state"] == "success" for run in runs), "A DAG run failed.")
    spent["seconds"] = (
        max(datetime.fromisoformat(run["end_date"]) for run in runs) - started
    ).total_seconds()
    return {name: round(value, 1) for name, value in spent.items() if value}


def parse(bench: Bench) -> Iterator[Result]:
    """No service is running or named, and Python's audit hook counts every connection and look-up."""
    sites, folder = bench.scaled(1000), bench.folder()
    for site in range(sites):
        source = CONNECTOR.format(listing=f"https://venue{site}.example/")
        (folder / f"venue_{site}.py").write_text(source.replace(', schedule="0 0 29 2 *"', ""))
    with scratch() as settings:
        timing = timed([sys.executable, "-c", PARSE], settings.model_copy(update={"connectors": folder}))
    found = json.loads(timing.output.splitlines()[-1])
    require(found["dags"] == sites, f"{found['dags']} DAGs were made of {sites} connectors.")
    yield Result(
        f"Parse the DAGs of {sites:,} sites",
        f"{found['parse_seconds']:.1f} s, {found['calls']} calls",
        "",
        "under 5 s, with no database or network call",
        found["parse_seconds"] < 5 and not found["calls"],
        found | {"whole_process": timing.figures},
    )
