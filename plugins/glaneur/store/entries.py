"""What earlier listings and imports left of a site."""

from datetime import datetime

from glaneur.store.database import Db
from glaneur.store.fetches import Fetch, get_fetch


def known_entries(db: Db, site: str) -> dict[str, str]:
    """Return the content hash of each entry, by key, the oldest first."""
    rows = db.execute(
        "select key, content_hash from documents where site = %s and locator is not null order by id", (site,)
    )
    return {row["key"]: row["content_hash"] for row in rows}


def has_feed(db: Db, site: str) -> bool:
    """Return whether any of the site's documents is an entry of a feed, and not the card of a web page."""
    query = "select from documents where site = %s and locator is not null and format <> 'fragment' limit 1"
    return bool(db.execute(query, (site,)).rowcount)


def last_listing_fetches(db: Db, site: str) -> list[Fetch]:
    """Return the listing pages of the latest run that kept any."""
    rows = db.execute(
        """
        select id from fetches where purpose = 'listing' and run_id = (
            select id from runs
            where site = %s and exists (select from fetches where run_id = runs.id and purpose = 'listing')
            order by id desc limit 1
        )
        order by id
        """,
        (site,),
    ).fetchall()
    return [get_fetch(db, row["id"]) for row in rows]


def last_import(db: Db, site: str) -> dict[str, str]:
    """Return the headers under which an imported site's file was last kept, if it is one."""
    imported = db.execute("select from sites where name = %s and imported", (site,)).rowcount
    return next((dict(fetch.headers) for fetch in last_listing_fetches(db, site)), {}) if imported else {}


def run_intervals(db: Db, run_id: int) -> list[tuple[datetime, datetime]]:
    """Return those that the run's connector was called for, the newest first."""
    rows = db.execute(
        """
        select coalesce(starts, interval_start) as starts, coalesce(ends, interval_end) as ends
        from runs left join windows on run_id = id where id = %s order by ends desc
        """,
        (run_id,),
    )
    return [(row["starts"], row["ends"]) for row in rows]


def run_interval(db: Db, run_id: int) -> tuple[datetime, datetime]:
    return run_intervals(db, run_id)[0]
