"""Freezes a site that no longer fits its connector, and thaws it, together with its incident."""

from glaneur.messages import Message, joined
from glaneur.quality.onset import listing_change
from glaneur.store import sites
from glaneur.store.database import Db
from glaneur.store.incidents import FAILED_RUN, carry_over, set_incident
from glaneur.store.sites import FROZEN


def freeze(db: Db, site: str, version: int, cause: Message) -> Message:
    """Return the cause, with what a person can do."""
    advice = Message(
        "frozen",
        "The site is frozen, and probed once a day. "
        "Mend the connector and raise its version, or run `glaneur thaw {site}`.",
        site=site,
    )
    with db.transaction():
        sites.set_frozen(db, site, version)
        message = joined([cause, advice, *listing_change(db, site)])
        # The doubt that the second look confirms is one trouble, and people have already heard of it.
        carry_over(db, (FAILED_RUN, f"{site} list"), (FROZEN, site), message)
        set_incident(db, FROZEN, site, message, site=site)
    return joined([cause, advice])


def thaw(db: Db, site: str) -> None:
    with db.transaction():
        sites.set_thawed(db, site)
        set_incident(db, FROZEN, site, None)
