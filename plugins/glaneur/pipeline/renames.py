"""Follows a renamed connector file: a site that lists what a retired one listed takes that one over."""

from collections.abc import Sequence

from glaneur.acquire.addresses import resolve
from glaneur.acquire.discovery import site_names
from glaneur.messages import Message
from glaneur.pipeline.job import Job
from glaneur.pipeline.listed_keys import under_known_keys
from glaneur.store import renames
from glaneur.store.documents.twins import last_listed
from glaneur.store.listings import Listed
from glaneur.store.renames import RetiredSite

MOST = 0.5
NEARLY_ALL = 0.9


def follow_renames(job: Job, found: Sequence[Listed]) -> bool:
    """Take over the retired sites that were this one, and return whether there was any."""
    present = site_names(job.workspace.settings.connectors)
    if not found or job.run.site not in present:
        return False
    followed = False
    for old in renames.retired_neighbours(job.run, present):
        listed = under_known_keys(job.db, old.name, found, past=True)
        if not was_this_site(job, old, listed):
            continue
        if (count := renames.take_over(job.run, old.name, [one.key for one in listed])) is not None:
            message = Message(
                "site_renamed",
                "{old} has no connector any more, and listed the same documents: it was renamed {new}, "
                "which takes over its {count} documents, with their ids, history and decisions.",
                old=old.name,
                new=job.run.site,
                count=count,
            )
            job.run.log("warning", message)
            followed = True
    return followed


def was_this_site(job: Job, old: RetiredSite, found: Sequence[Listed]) -> bool:
    before = last_listed(job.db, old.last_run)
    by_key = {row["key"]: row for row in before}
    entries = {row["content_hash"] for row in before if row["locator"]}
    cards = {row["content_hash"] for row in before if old.same_start} - {None}

    def is_known(one: Listed) -> bool:
        # Unrelated feeds number their entries alike, so a key alone proves nothing.
        row = by_key.get(one.key)
        same_page = row and (one.address or (resolve(one.url) and one.url == row["url"]) or resolve(one.key))
        return bool(same_page or (row and old.same_start)) or one.content_hash in (
            entries if one.locator else cards
        )

    shared = sum(map(is_known, found))
    expected = sum(not row["over"] for row in before)
    return is_rename(old, shared, len(found), expected, job.connector.by_date)


def is_rename(old: RetiredSite, shared: int, listed: int, expected: int, by_date: bool) -> bool:
    """Judge by how many documents are `shared` among those `listed` now and those still `expected` of old."""
    fewer, more = sorted((listed, max(expected, shared)))
    if not shared:
        return False
    if old.ran_beside:
        # Two connectors may well read overlapping parts of one site.
        return shared >= (MOST if old.same_start else NEARLY_ALL) * more
    return shared >= MOST * (fewer if old.same_start or by_date else more)
