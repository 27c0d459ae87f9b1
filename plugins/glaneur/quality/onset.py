"""When a site went wrong, and the blobs on either side of that moment."""

from datetime import datetime

from glaneur.messages import Message
from glaneur.store.database import Db, one

COLLECTED = "site = %(site)s and kind = 'collect'"
LISTED = (
    f"select runs.id, steps.status from runs join steps on run_id = id where {COLLECTED} and name = 'list'"
)

FIRST_BAD = """
    select id, url, status, (
        select max(good.id) from documents join fetches as good on good.id = fetch_id
        where site = %(site)s and good.url = bad.url and good.id < bad.id
    ) as good
    from fetches as bad where run_id = %(run)s and purpose = 'document' and status >= 400
    order by status in (404, 410), id limit 1
"""


def since(moment: datetime, now: datetime) -> Message:
    if moment.date() == now.date():
        return Message("since", "since {moment:%H:%M %Z}", moment=moment)
    return Message("since", "since {moment}", moment=moment)


def change_at(db: Db, run_id: int, fetch_id: int | None = None) -> tuple[Message, Message]:
    """Return "x version 3" for that run's connector, and "since 08:42 UTC" for that fetch or the run."""
    query = """
        select site, connector_version, now() as now,
            coalesce((select fetched_at from fetches where id = %s), started_at) as at
        from runs where id = %s
    """
    run = one(db, query, (fetch_id, run_id))
    site, version = run["site"], run["connector_version"]
    versioned = Message("connector_version", "{site} version {version}", site=site, version=version)
    return versioned if version else Message("connector", "{site}", site=site), since(run["at"], run["now"])


def blobs_around(db: Db, good_fetch: int | None, bad_fetch: int | None) -> list[Message]:
    """Name the blob of each fetch. A failure with no answer leaves no blob."""
    query = "select id, 'blobs/' || sha256 as blob, fetched_at as moment from fetches where id in (%s, %s)"
    fetches = {row.pop("id"): row for row in db.execute(query, (good_fetch, bad_fetch))}
    found = []
    if good := fetches.get(good_fetch):
        found.append(Message("last_good_blob", "Last good blob: {blob} ({moment}).", **good))
    if bad := fetches.get(bad_fetch):
        found.append(Message("first_bad_blob", "First bad blob: {blob} ({moment}).", **bad))
    return found


def listing_blobs(db: Db, good_run: int | None, bad_run: int | None) -> list[Message]:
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


def listing_change(db: Db, site: str) -> list[Message]:
    """Say since when the site's listing has failed, or nothing if the last one worked."""
    query = f"""
        with good as (select id from ({LISTED}) as listed where status = 'success' order by id desc limit 1)
        select (select id from good) as good, min(id) as bad from ({LISTED}) as listed
        where id > coalesce((select id from good), 0)
    """
    runs = one(db, query, {"site": site})
    if runs["bad"] is None:
        return []
    connector, when = change_at(db, runs["bad"])
    change = Message(
        "listing_fails", "Connector {connector} has failed to list {since}.", connector=connector, since=when
    )
    return [change, *listing_blobs(db, runs["good"], runs["bad"])]


def fetching_change(db: Db, site: str, run_id: int) -> list[Message]:
    """Say since when the site's pages answer with errors. A host that does not answer leaves no trace."""
    bad = db.execute(FIRST_BAD, {"site": site, "run": run_id}).fetchone()
    if bad is None:
        return []
    connector, when = change_at(db, run_id, bad["id"])
    change = Message(
        "fetching_fails",
        "Connector {connector} has failed to fetch {since}, when {url} answered HTTP {status}.",
        connector=connector,
        since=when,
        url=bad["url"],
        status=bad["status"],
    )
    return [change, *blobs_around(db, bad["good"], bad["id"])]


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
