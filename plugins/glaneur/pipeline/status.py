"""Last night at a glance."""

from collections import defaultdict
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from glaneur.acquire.discovery import load_connector, site_names
from glaneur.errors import ConnectorError, InputError
from glaneur.pipeline.workspace import Workspace
from glaneur.store.database import Db
from glaneur.store.masking import mask
from glaneur.store.runs import Summary, cancel_abandoned, last_runs
from glaneur.store.sites import SiteState, site_states

SILENCE = timedelta(hours=36)


def gather_status(workspace: Workspace, only: str | None = None) -> dict[str, Any]:
    """Report on every site, or in detail on `only` one."""
    folder = workspace.settings.connectors
    connected = site_names(folder)
    with workspace.database() as db:
        cancel_abandoned(db)
        states = defaultdict(SiteState, site_states(db))
        names = sorted({*connected, *states})
        if only is not None:
            if only not in names:
                raise InputError(f"There is no site named {only!r}. `glaneur status` lists them.")
            names = [only]
        runs = last_runs(db, names)
        details = site_details(db, runs[only]) if only in runs else {}
        running = {row["site"] for row in db.execute("select site from runs where status = 'running'")}
        documents: dict[str, dict[str, int]] = defaultdict(dict)
        for row in db.execute("select site, state, count(*) from documents group by site, state"):
            documents[row["site"]][row["state"]] = row["count"]
        alerts = db.execute(
            "select kind, site, message, delivered_at is not null as delivered "
            "from incidents where closed_at is null order by id"
        ).fetchall()

    # Taking a site's connector away retires it. Without the folder, nothing says which sites are retired.
    unconnected = set(names) - set(connected) if folder.is_dir() else set()
    retired = {name for name in unconnected if not states[name].imported}
    watched = {None, *(name for name in names if not states[name].paused_at)} - retired
    alerts = [alert for alert in alerts if alert["site"] in watched]
    reported = {alert["message"] for alert in alerts}
    for name in filter(watched.__contains__, connected):
        kind, message = trouble_unseen_by_runs(folder, name, runs.get(name), name in running)
        if message and message not in reported:
            alerts.append({"kind": kind, "site": name, "message": message, "delivered": False})
    unfinished = any(run.status in ("failed", "cancelled") for name, run in runs.items() if name in watched)
    sites = [
        {
            "name": name,
            "retired": name in retired,
            "paused": states[name].paused_at is not None,
            "frozen": states[name].frozen_version is not None,
            "running": name in running,
            "last_run": asdict(runs[name]) if name in runs else None,
            "documents": documents[name],
        }
        for name in names
    ]
    return {"ok": not alerts and not unfinished, "sites": sites, "alerts": alerts, **details}


def trouble_unseen_by_runs(
    folder: Path, site: str, last: Summary | None, running: bool
) -> tuple[str, str | None]:
    """No run reports a connector that broke since, nor a scheduler that has stopped."""
    try:
        connector = load_connector(folder, site)
    except ConnectorError as error:
        return "failed_list", mask(str(error))
    if last is None or running:
        return "missed_run", None
    due = last.started_at + SILENCE
    if connector.schedule and due < datetime.now(UTC):
        from croniter import croniter

        due = croniter(connector.schedule, last.started_at).get_next(datetime) + SILENCE
    late = f"It has not run since {last.started_at:%Y-%m-%d %H:%M} UTC. `glaneur up` starts Airflow."
    return "missed_run", late if due < datetime.now(UTC) else None


def site_details(db: Db, run: Summary) -> dict[str, Any]:
    steps = (
        "select name as step, status, attempts, started_at from steps where run_id = %s order by started_at"
    )
    log = "select level, step, message from log_lines where run_id = %s order by id"
    set_aside = db.execute(
        """
        select state, url, coalesce(error_message, discarded_reason) as reason from documents
        where site = %s and state in ('failed', 'discarded') order by state desc, id
        """,
        (run.site,),
    )
    return {
        "steps": db.execute(steps, (run.id,)).fetchall(),
        "log": db.execute(log, (run.id,)).fetchall(),
        "set_aside": [row | {"url": mask(row["url"])} for row in set_aside],
    }
