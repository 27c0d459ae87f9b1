"""Looks for the troubles that no run can report, and opens or closes their incidents. It sends nothing."""

from collections.abc import Mapping
from datetime import timedelta

from glaneur.acquire.connector import Connector
from glaneur.acquire.discovery import load_connector, site_names
from glaneur.errors import ConnectorError
from glaneur.messages import Message
from glaneur.monitor.alerts.channel_health import review_channels
from glaneur.monitor.alerts.channels import configured_channels
from glaneur.monitor.alerts.missed_runs import review_missed_runs
from glaneur.monitor.alerts.scheduler import Processes, review_scheduler
from glaneur.operations.inactive_sites import hidden_sites
from glaneur.quality.run_incidents import cancel_abandoned
from glaneur.settings import Settings
from glaneur.store.database import Db
from glaneur.store.incident_symptoms import has_cause
from glaneur.store.incidents import BROKEN_CONNECTOR, open_incidents, set_all_incidents
from glaneur.store.masking import mask


def review(db: Db, settings: Settings, processes: Processes | None) -> None:
    cancel_abandoned(db)
    review_scheduler(db, processes)
    review_channels(db, configured_channels(settings))
    if settings.connectors.is_dir():
        connectors, errors = watched_connectors(db, settings)
        review_missed_runs(db, connectors, deadline_of(settings))
        set_all_incidents(db, BROKEN_CONNECTOR, _not_yet_reported(db, errors), of_sites=True)


def _not_yet_reported(db: Db, errors: Mapping[str, Message]) -> dict[str, Message]:
    """Leave out each site whose run has already failed with that error."""
    reported = {
        site
        for incident in (open_incidents(db) if errors else ())
        if (site := incident["site"]) in errors
        and incident["kind"] != BROKEN_CONNECTOR
        and has_cause(incident["message"], errors[site], site)
    }
    return {site: error for site, error in errors.items() if site not in reported}


def deadline_of(settings: Settings) -> timedelta:
    return timedelta(minutes=settings.deadline_minutes)


def watched_connectors(db: Db, settings: Settings) -> tuple[dict[str, Connector | None], dict[str, Message]]:
    """Return the connector of each site that is not paused, and why each one that is None does not load."""
    hidden = hidden_sites(db, settings)
    connectors: dict[str, Connector | None] = {}
    errors = {}
    for site in site_names(settings.connectors):
        try:
            if site not in hidden:
                connectors[site] = load_connector(settings.connectors, site)
        except ConnectorError as error:
            # The error may quote the address of a calendar, whose path is its key.
            connectors[site], errors[site] = None, error.message.edited(mask)
    return connectors, errors
