"""States the change when a site still lists its pages, and no longer serves them."""

from glaneur.quality import onset
from glaneur.store.database import Db

FIRST_BAD = """
    select id, url, status, (
        select max(good.id) from documents join fetches as good on good.id = fetch_id
        where site = %(site)s and good.url = bad.url and good.id < bad.id
    ) as good
    from fetches as bad where run_id = %(run)s and purpose = 'document' and status >= 400
    order by status in (404, 410), id limit 1
"""


def fetching_change(db: Db, site: str, run_id: int) -> str:
    """Say nothing if no page of the run gave an error: a host that does not answer leaves no blob."""
    bad = db.execute(FIRST_BAD, {"site": site, "run": run_id}).fetchone()
    if bad is None:
        return ""
    connector, when = onset.change_at(db, run_id, bad["id"])
    return (
        f"Connector {connector} has failed to fetch {when}, when {bad['url']} answered HTTP {bad['status']}."
        f"{onset.blobs_around(db, bad['good'], bad['id'])}"
    )
