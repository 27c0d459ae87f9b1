"""Finds the sites that a person has switched off: those that are paused, and those that are retired."""

from glaneur.acquire.discovery import site_names
from glaneur.settings import Settings
from glaneur.store.database import Db
from glaneur.store.sites import site_states


def retired_sites(db: Db, settings: Settings) -> set[str]:
    """Return the sites whose connector was taken away. Without the folder, nothing says which they are."""
    if not settings.connectors.is_dir():
        return set()
    collected = {row["name"] for row in db.execute("select name from sites where not imported")}
    return collected - set(site_names(settings.connectors))


def hidden_sites(db: Db, settings: Settings) -> set[str]:
    """Return the sites that raise no alert: those that are retired or paused."""
    return retired_sites(db, settings) | {name for name, state in site_states(db).items() if state.paused_at}
