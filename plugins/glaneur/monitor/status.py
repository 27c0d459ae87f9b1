"""Gathers the state of the sites, alerts, channels and scheduler, for `status` and the backoffice."""

from collections import defaultdict
from dataclasses import asdict
from typing import Any

from glaneur.acquire.discovery import site_names
from glaneur.errors import InputError
from glaneur.messages import Message, worded
from glaneur.monitor.alerts.channel_health import channel_health
from glaneur.monitor.alerts.channels import configured_channels
from glaneur.monitor.alerts.review import review
from glaneur.monitor.alerts.scheduler import Processes, scheduler_state
from glaneur.monitor.workload import Workload, added_up, workloads
from glaneur.operations.inactive_sites import retired_sites
from glaneur.settings import Settings
from glaneur.store.database import Db, one
from glaneur.store.incidents import open_incidents
from glaneur.store.masking import mask
from glaneur.store.runs import last_runs
from glaneur.store.sites import SiteState, site_states
from glaneur.store.workspace import Workspace

NO_CHANNEL = "no_channel"
NONE_SET = Message(
    "no_channel",
    "No alert channel is set, so a failure would reach nobody. "
    "Set GLANEUR_ALERT_URLS to an Apprise address, such as ntfy://TOPIC, then run `glaneur doctor`.",
)
NOT_PASSED_ON = Message(
    "channel_not_passed_on", "Airflow was started without a channel that is now set. Run `glaneur up` again."
)


def verdict(db: Db, settings: Settings, only: str | None = None) -> dict[str, Any]:
    """Say whether all is well, from the tables alone: `review` and the watch keep them up to date."""
    states = defaultdict(SiteState, site_states(db))
    names = sorted({*site_names(settings.connectors), *states})
    if only is not None and only not in names:
        raise InputError(f"There is no site named {only!r}. `glaneur status` lists them.")
    names = names if only is None else [only]
    runs, retired, scheduler = last_runs(db, names), retired_sites(db, settings), scheduler_state(db)
    running = {row["site"] for row in db.execute("select site from runs where status = 'running'")}
    expected = db.execute("select site, next_run from schedules") if scheduler["state"] == "running" else ()
    next_runs = {row["site"]: row["next_run"] for row in expected}
    sites = [
        {
            "name": name,
            "retired": name in retired,
            "paused": states[name].paused_at is not None,
            "frozen": states[name].frozen_version is not None,
            "running": name in running,
            "last_run": dict(vars(runs[name])) if name in runs else None,
            "next_run": None if states[name].paused_at else next_runs.get(name),
        }
        for name in names
    ]
    watched = {None, *(site["name"] for site in sites if not site["paused"] and not site["retired"])}
    alerts = [alert for alert in open_incidents(db) if alert["site"] in watched]
    channels = configured_channels(settings)
    unknown = scheduler["state"] == "running" and {c.key for c in channels} - set(scheduler["channels"])
    if unknown or not channels:
        blank = dict.fromkeys(("id", "site", "opened_at", "acknowledged_by", "snoozed_until"))
        message = NOT_PASSED_ON if channels else NONE_SET
        alerts.append({**blank, "kind": NO_CHANNEL, "message": message, "delivered": False})
    unfinished = any(
        run.status in ("failed", "cancelled") and run.verdict != "accepted" and name in watched
        for name, run in runs.items()
    )
    return {
        "ok": not alerts and not unfinished,
        "sites": sites,
        "alerts": alerts,
        "channels": channel_health(db, channels),
        "scheduler": {"state": scheduler["state"], "seen_at": scheduler["seen_at"]},
    }


def gather_status(
    workspace: Workspace, only: str | None = None, processes: Processes | None = None
) -> dict[str, Any]:
    """Report on every site, or in detail on `only` one."""
    with workspace.database() as db:
        review(db, workspace.settings, processes)
        found = verdict(db, workspace.settings, only)
        documents: dict[str, dict[str, int]] = defaultdict(dict)
        query = "select site, state, count(*) from documents where state <> 'proposed' group by site, state"
        for row in db.execute(query):
            documents[row["site"]][row["state"]] = row["count"]
        left = workloads(db, workspace.settings)
        for site in found["sites"]:
            site["documents"] = documents[site["name"]]
            site |= asdict(left.get(site["name"], Workload()))
        found |= asdict(added_up([left[site["name"]] for site in found["sites"] if site["name"] in left]))
        return found | (site_details(db, only, found["sites"][0]["last_run"]) if only else {})


def site_details(db: Db, site: str, last_run: dict[str, Any] | None) -> dict[str, Any]:
    """Describe the run that is under way, or else the last one."""
    query = "select max(id) from runs where site = %s and kind = 'collect' and status = 'running'"
    if not (run_id := one(db, query, (site,))["max"] or (last_run and last_run["id"])):
        return {}
    steps = (
        "select name as step, status, attempts, started_at from steps where run_id = %s order by started_at"
    )
    log = "select level, step, message from log_lines where run_id = %s order by id"
    set_aside = db.execute(
        """
        select state, url, coalesce(error_message, discarded_reason) as reason from documents
        where site = %s and state in ('failed', 'discarded') order by state desc, id
        """,
        (site,),
    )
    return {
        "steps": db.execute(steps, (run_id,)).fetchall(),
        "log": [row | {"message": worded(row["message"])} for row in db.execute(log, (run_id,))],
        "set_aside": [row | {"url": mask(row["url"]), "reason": worded(row["reason"])} for row in set_aside],
    }
