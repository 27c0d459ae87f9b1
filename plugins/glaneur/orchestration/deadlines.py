"""The deadline of a site's runs, and what Airflow calls when one is missed."""

from datetime import datetime, timedelta
from typing import Any

from airflow.sdk.definitions.callback import SyncCallback
from airflow.sdk.definitions.deadline import DeadlineAlert, DeadlineReference

from glaneur.settings import Settings, load_settings


def site_deadline(site: str, settings: Settings) -> DeadlineAlert:
    # Counted from when the run is queued. Its logical date is the start of its interval, a day earlier.
    return DeadlineAlert(
        reference=DeadlineReference.DAGRUN_QUEUED_AT,
        interval=timedelta(minutes=settings.deadline_minutes),
        callback=SyncCallback(missed, {"site": site}),
    )


def missed(site: str, context: dict[str, Any]) -> None:
    """Report a run that missed its deadline. Airflow also calls this for one that failed in good time."""
    from glaneur.monitor.alerts.watch import deadline_missed
    from glaneur.store.workspace import Workspace

    run, settings = context["dag_run"], load_settings()
    if run["run_type"] != "backfill" and run["state"] != "success":
        queued = datetime.fromisoformat(run["queued_at"])
        with Workspace.from_settings(settings).database() as db:
            deadline_missed(db, settings, site, run["dag_run_id"], queued, failed=run["state"] == "failed")
