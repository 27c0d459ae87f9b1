"""Runs every stage of some sites now, in this process, side by side."""

import threading
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from glaneur.acquire.discovery import load_connector
from glaneur.acquire.intervals import day_before
from glaneur.errors import InputError
from glaneur.extract.model import Endpoint
from glaneur.pipeline import runner
from glaneur.pipeline.admission import connector_if_sound, reason_to_skip
from glaneur.pipeline.opening import BrokenConnectorError, open_job
from glaneur.pipeline.periods import Days, Period
from glaneur.pipeline.pool import share_out
from glaneur.pipeline.stages import reaches
from glaneur.progress import Progress
from glaneur.quality.run_incidents import cancel_abandoned, finish_run
from glaneur.store.database import Db, one
from glaneur.store.runs import Summary
from glaneur.store.sites import SiteState, site_states
from glaneur.store.workspace import Workspace

SITES_AT_ONCE = 50
READERS_AT_ONCE = 8


def admit(workspace: Workspace, sites: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """Return the sites to run, highest priority first, and why each of the others is skipped."""
    with workspace.database() as db:
        states = site_states(db)
    priorities, skipped = {}, {}
    for site in sites:
        connector = connector_if_sound(workspace.settings, site)
        if reason := reason_to_skip(states.get(site, SiteState()), connector, scheduled=False):
            skipped[site] = reason
        else:
            priorities[site] = connector.priority if connector else 0
    return sorted(priorities, key=lambda site: -priorities[site]), skipped


def dated_sites(workspace: Workspace, sites: Sequence[str]) -> list[str]:
    connectors = {site: connector_if_sound(workspace.settings, site) for site in sites}
    if dated := [site for site, connector in connectors.items() if connector and connector.by_date]:
        return dated
    raise InputError("No site can be asked for past days: that takes a connector with by_date=True.")


def run_sites(
    workspace: Workspace,
    sites: Sequence[str],
    connect_model: Callable[[], Endpoint],
    *,
    collect: bool = True,
    until: str = "check",
    revisit: bool = False,
    days: Days | None = None,
    progress: Progress = lambda label, done, total: None,
) -> list[Summary]:
    """Without `collect`, no site is contacted for its pages: only what is already captured is read."""
    present = [Period("collect", day_before(datetime.now(UTC)))]
    occasions = {
        site: days.occasions(site, load_connector(workspace.settings.connectors, site)) if days else present
        for site in sites
    }
    # The embedded model answers one question at a time. The meter shares out the turns at any other.
    model_pool = threading.Semaphore(READERS_AT_ONCE if workspace.settings.llm_url else 1)

    def run_once(db: Db, site: str, occasion: Period) -> Summary:
        kind, interval = occasion
        try:
            with open_job(workspace, site, interval, progress=progress, kind=kind, session=db) as job:
                if not collect or runner.collect(job, interval, revisit=revisit, until=until):
                    if reaches(until, "extract"):
                        with model_pool:
                            runner.extract(job, connect_model)
                    if reaches(until, "check"):
                        runner.check(job)
                return finish_run(job.run)
        except BrokenConnectorError as error:
            return error.summary

    def run_site(db: Db, site: str) -> list[Summary]:
        runs = []
        for occasion in occasions[site]:
            runs.append(run_once(db, site, occasion))
            if runs[-1].status == "failed":
                break
        return runs

    with workspace.database() as db:
        cancel_abandoned(db)
        # Each site at work holds a session, and Airflow needs its share of them too.
        most = min(SITES_AT_ONCE, int(one(db, "show max_connections")["max_connections"]) // 4 or 1)
    summaries = []
    progress("sites", 0, len(sites))
    finished = share_out(sites, run_site, workspace.database, most, ())
    for done, runs in enumerate(finished, start=1):
        summaries += runs
        progress("sites", done, len(sites))
    return sorted(summaries, key=lambda summary: summary.site)
