"""Runs the demo: a night on which three sites do well and one breaks."""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, closing
from datetime import UTC, datetime
from typing import Any

from glaneur.datasets import load_dataset
from glaneur.local.airflow import access
from glaneur.local.demo.collect import collect_through_airflow
from glaneur.local.demo.programme import BROKEN
from glaneur.local.demo.scheduler import Scheduler
from glaneur.local.demo.settings import ports_and_first_day
from glaneur.local.demo.sites import sample_sites
from glaneur.local.service import Say
from glaneur.local.services import ensure
from glaneur.monitor.digest.write import write_digest
from glaneur.names import PUBLISH_DAG, site_dag_id
from glaneur.operations.lineage import undocumented
from glaneur.progress import Progress
from glaneur.publish.selection import open_items
from glaneur.settings import Settings
from glaneur.store.database import one
from glaneur.store.workspace import prepare


def run_demo(
    settings: Settings,
    started: ExitStack,
    say: Say,
    progress_bars: Callable[[], AbstractContextManager[Progress]],
    keep_serving: bool,
) -> dict[str, Any]:
    """Start the sites and services, collect, and return the events and the login. `started` stops them."""
    since = datetime.now(UTC)
    sites, redesign = started.enter_context(sample_sites(*ports_and_first_day(settings), settings.connectors))
    dag_ids = {site: site_dag_id(site) for site in sites}
    mark, changes = settings.home / "redesigned", {BROKEN: redesign}
    if mark.exists():
        # It broke on an earlier start, and stays so.
        changes.pop(BROKEN)()
        del dag_ids[BROKEN]
    workspace = prepare(ensure(settings, "airflow", say=say))
    login = access(settings)
    with (
        closing(Scheduler(login.url, login.username, login.password)) as scheduler,
        progress_bars() as progress,
    ):
        runs, errors = collect_through_airflow(scheduler, workspace, dag_ids, since, progress, changes)
        with workspace.database() as db:
            if keep_serving and undocumented(db):
                scheduler.ensure_run(PUBLISH_DAG, datetime.now(UTC))
    mark.touch()
    write_digest(workspace)
    with workspace.database() as db:
        tokens = one(db, "select coalesce(sum(tokens), 0)::bigint as tokens from spending")["tokens"]
    with open_items(workspace, load_dataset("events", settings)) as items:
        events = list(items)
    return {
        "events": events,
        "runs": [
            {"site": run.site, "status": run.status, "counters": run.counters}
            for run in runs
            if run.site != BROKEN
        ],
        "tokens": tokens,
        "errors": errors,
        "broken": BROKEN,
        "sites": sites,
        "backoffice": login.backoffice,
        "airflow": login.url,
        "username": login.username,
        "password": login.password,
    }
