"""Whether a site is run at all."""

from datetime import UTC, datetime

from glaneur.acquire.connector import Connector
from glaneur.acquire.discovery import load_connector
from glaneur.acquire.maintenance import closed_until
from glaneur.errors import ConnectorError
from glaneur.pipeline.outcomes import NEXT_NIGHT
from glaneur.settings import Settings
from glaneur.store.sites import SiteState


def connector_if_sound(settings: Settings, site: str) -> Connector | None:
    """A broken one is let through, so that its run fails with the cause."""
    try:
        return load_connector(settings.connectors, site)
    except ConnectorError:
        return None


def reason_to_skip(state: SiteState, connector: Connector | None, scheduled: bool) -> str | None:
    """A scheduled run waits out a maintenance window. A person's run probes a frozen site at once."""
    now = datetime.now(UTC)
    if state.paused_at:
        return "it is paused"
    if connector is None:
        return None
    if not scheduled:
        until = closed_until(connector.maintenance, connector.timezone, now)
        return f"it is in a maintenance window until {until:%H:%M} UTC" if until else None
    if state.frozen_version == connector.version and state.probed_at and now - state.probed_at < NEXT_NIGHT:
        return "it is frozen, and has been probed today"
    return None
