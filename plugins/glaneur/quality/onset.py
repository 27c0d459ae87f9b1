"""When a site went wrong, and the blobs on either side of that moment."""

from datetime import datetime

from glaneur.store.database import Db, one

COLLECTED = "site = %(site)s and kind = 'collect'"
LISTED = (
    f"select runs.id, steps.status from runs join steps on run_id = id where {COLLECTED} and name = 'list'"
)


def since(moment: datetime, now: datetime) -> str:
    return (
        f"since {moment:%H:%M} UTC" if moment.date() == now.date() else f"since {moment:%Y-%m-%d %H:%M} UTC"
    )


def change_at(db: Db, run_id: int, fetch_id: int | None = None) -> tuple[str, str]:
    """Return "x version 3" for that run's connector, and "since 08:42 UTC" for that fetch or the run."""
    query = """
        select site, connector_version, now() as now,
            coalesce((select fetched_at from fetches where id = %s), started_at) as at
        from runs where id = %s
    """
    run = one(db, query, (fetch_id, run_id))
    version = f" version {run['connector_version']}" if run["connector_version"] else ""
    return f"{run['site']}{version}", since(run["at"], run["now"])


def blobs_around(db: Db, good_fetch: int | None, bad_fetch: int | None) -> str:
    """Return a sentence for each, after a space. A failure with no answer leaves no blob."""
    query = "select id, sha256, fetched_at from fetches where id in (%s, %s)"
    fetches = {row["id"]: row for row in db.execute(query, (good_fetch, bad_fetch))}
    return "".join(
        f" {label} blob: blobs/{fetch['sha256']} ({fetch['fetched_at']:%Y-%m-%d %H:%M} UTC)."
        for label, fetch_id in (("Last good", good_fetch), ("First bad", bad_fetch))
        if (fetch := fetches.get(fetch_id))
    )


def listing_blobs(db: Db, good_run: int | None, bad_run: int | None) -> str:
    """Name the page at which the bad listing stopped, and the same page in the good one."""
    query = """
        with bad as (
            select id, url from fetches where run_id = %(bad)s and purpose = 'listing'
            order by id desc limit 1
        )
        select (select id from bad) as bad, (
            select id from fetches where run_id = %(good)s and purpose = 'listing'
            order by url is not distinct from (select url from bad) desc, id limit 1
        ) as good
    """
    pages = one(db, query, {"good": good_run, "bad": bad_run})
    return blobs_around(db, pages["good"], pages["bad"])


def listing_change(db: Db, site: str) -> str:
    """Say since when the site's listing has failed, or nothing if the last one worked."""
    query = f"""
        with good as (select id from ({LISTED}) as listed where status = 'success' order by id desc limit 1)
        select (select id from good) as good, min(id) as bad from ({LISTED}) as listed
        where id > coalesce((select id from good), 0)
    """
    runs = one(db, query, {"site": site})
    if runs["bad"] is None:
        return ""
    connector, when = change_at(db, runs["bad"])
    return f"Connector {connector} has failed to list {when}.{listing_blobs(db, runs['good'], runs['bad'])}"


def short_listings(db: Db, site: str, run_id: int) -> tuple[int | None, int]:
    """Return the last run whose listing was accepted, and the first one after it."""
    listings = f"from runs join listings on run_id = id where {COLLECTED} and coverage = 'complete'"
    query = f"""
        with good as (select id {listings} and verdict = 'accepted' and id < %(run)s order by id desc limit 1)
        select (select id from good) as good, min(id) as bad
        {listings} and held_for_size and id > (select id from good)
    """
    runs = one(db, query, {"site": site, "run": run_id})
    return runs["good"], runs["bad"] or run_id
