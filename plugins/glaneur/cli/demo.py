"""`glaneur demo`."""

import shlex
import signal
import sys
from contextlib import ExitStack, closing, suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import click

from glaneur.cli.terminal import json_option, note, print_json, print_table, progress_bars
from glaneur.errors import GlaneurError

if TYPE_CHECKING:
    from glaneur.settings import Settings


@click.command()
@click.option("--exit", "then_exit", is_flag=True, help="Stop everything once the events are printed.")
@json_option
def demo(then_exit: bool, as_json: bool) -> None:
    """Start everything, and have Airflow collect three sample sites.

    It prints the merged events and Airflow's login, then serves until Ctrl-C. Its data is kept for the
    next start, apart from yours. The first start downloads the model.
    """
    from filelock import FileLock, Timeout

    from glaneur.local.demo.home import demo_settings
    from glaneur.local.services import stop
    from glaneur.settings import load_settings

    settings = demo_settings(load_settings())
    for stopping in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stopping, signal.default_int_handler)
    with ExitStack() as started:
        try:
            started.enter_context(FileLock(settings.home / "demo.lock", timeout=0))
        except Timeout:
            raise GlaneurError("The demo is already running in another terminal.") from None
        except OSError as error:
            raise GlaneurError(
                f"Cannot write in {settings.home}: {error.strerror}. Check GLANEUR_HOME."
            ) from None
        started.callback(stop, settings)
        found = collect(settings, started)
        if as_json:
            print_json(found)
        else:
            print_found(found, settings)
        for message in found["errors"]:
            note(f"glaneur: {message}")
        if not then_exit:
            note("Press Ctrl-C to stop.")
            with suppress(KeyboardInterrupt):
                signal.pause()
    sys.exit(1 if found["errors"] else 0)


def collect(settings: "Settings", started: ExitStack) -> dict[str, Any]:
    from glaneur.datasets import load_dataset
    from glaneur.local.airflow import access
    from glaneur.local.demo.home import ports_and_first_day
    from glaneur.local.demo.night import collect_through_airflow
    from glaneur.local.demo.scheduler import Scheduler
    from glaneur.local.demo.sites import sample_sites
    from glaneur.local.services import ensure
    from glaneur.orchestration.names import PUBLISH_DAG, site_dag_id
    from glaneur.pipeline.exporting import open_items
    from glaneur.pipeline.workspace import prepare

    since = datetime.now(UTC)
    sites = started.enter_context(sample_sites(*ports_and_first_day(settings), settings.connectors))
    workspace = prepare(ensure(settings, "airflow", say=note))
    login = access(settings)
    dag_ids = {site: site_dag_id(site) for site in sites}
    with (
        closing(Scheduler(login.url, login.username, login.password)) as scheduler,
        progress_bars() as progress,
    ):
        runs, errors = collect_through_airflow(scheduler, workspace, dag_ids, PUBLISH_DAG, since, progress)
    with open_items(workspace, load_dataset("events", settings)) as items:
        events = list(items)
    return {
        "events": events,
        "runs": [{"site": run.site, "status": run.status, "counters": run.counters} for run in runs],
        "errors": errors,
        "sites": sites,
        "airflow": login.url,
        "username": login.username,
        "password": login.password,
    }


def print_found(found: dict[str, Any], settings: "Settings") -> None:
    columns = {
        "start_date": "date",
        "start_time": "time",
        "title": "title",
        "venue": "venue",
        "price_min": "price",
    }
    rows = [
        (*map(event.get, columns), " + ".join(sorted({source["site"] for source in event["sources"]})))
        for event in found["events"]
    ]
    listed = sum(run["counters"]["listed"] for run in found["runs"])
    click.echo(f"\n{listed} pages on {len(found['sites'])} sites, merged into {len(rows)} events:\n")
    print_table((*columns.values(), "listed by"), rows)
    home, connectors = (shlex.quote(str(folder)) for folder in (settings.home, settings.connectors))
    click.echo(f"\nAirflow   {found['airflow']}  (user {found['username']}, password {found['password']})")
    click.echo(f"Sites     {'  '.join(found['sites'].values())}")
    click.echo(f"Commands  GLANEUR_HOME={home} GLANEUR_CONNECTORS={connectors} glaneur status\n")
