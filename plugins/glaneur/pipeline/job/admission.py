"""Decides which sites are run, and in which order."""

from collections.abc import Sequence
from datetime import UTC, datetime

from glaneur.acquire.connector import Connector
from glaneur.acquire.discovery import loadable_connector
from glaneur.acquire.maintenance import closed_until
from glaneur.errors import InputError
from glaneur.pipeline.job.outcomes import NEXT_NIGHT
from glaneur.store.sites import SiteState, site_states
from glaneur.store.workspace import Workspace


def reason_to_skip(state: SiteState, connector: Connector | None, scheduled: bool) -> str | None:
    """Say why the site must not run now.

    A scheduled run waits out a maintenance window. A person's run probes a frozen site at once. A connector
    that does not load is let through, so that its run fails with the cause.
    """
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


def admit(workspace: Workspace, sites: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """Return the sites to run, highest priority first, and why each of the others is skipped."""
    with workspace.database() as db:
        states = site_states(db)
    priorities, skipped = {}, {}
    for site in sites:
        connector = loadable_connector(workspace.settings.connectors, site)
        if reason := reason_to_skip(states.get(site, SiteState()), connector, scheduled=False):
            skipped[site] = reason
        else:
            priorities[site] = connector.priority if connector else 0
    return sorted(priorities, key=lambda site: -priorities[site]), skipped


def dated_sites(workspace: Workspace, sites: Sequence[str]) -> list[str]:
    connectors = {site: loadable_connector(workspace.settings.connectors, site) for site in sites}
    if dated := [site for site, connector in connectors.items() if connector and connector.by_date]:
        return dated
    raise InputError("No site can be asked for past days: that takes a connector with by_date=True.")
