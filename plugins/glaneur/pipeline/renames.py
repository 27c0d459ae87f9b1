"""Follows a renamed connector file: a site that lists what a retired one listed takes that one over."""

from collections import Counter
from collections.abc import Sequence

from glaneur.acquire.addresses import resolve
from glaneur.acquire.discovery import site_names
from glaneur.messages import Message
from glaneur.pipeline.job import Job
from glaneur.pipeline.listed_keys import under_known_keys
from glaneur.quality import reports
from glaneur.store import bucket, renames
from glaneur.store.documents.twins import last_listed
from glaneur.store.listings import Listed
from glaneur.store.renames import RetiredSite

SAMPLE = 20
MOST = 0.5
NEARLY_ALL = 0.9


def follow_renames(job: Job, found: Sequence[Listed]) -> bool:
    """Take over the retired sites that were this one, and return whether there was any."""
    present = site_names(job.workspace.settings.connectors)
    if not found or job.run.site not in present:
        return False
    followed = False
    for old in renames.retired_neighbours(job.run, present, [one.key for one in found[:SAMPLE]]):
        listed = under_known_keys(job.db, old.name, found, past=True)
        if not was_this_site(job, old, listed):
            continue
        # `forget` clears a site's page of checks, and would not find this one.
        bucket.remove(job.workspace.blobs, f"{reports.FOLDER}/{reports.page_of(old.name)}")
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
    urls, landings = {row["key"]: row["url"] for row in before}, {row["landing"] for row in before}
    hashes = [
        row["content_hash"] for row in before if row["content_hash"] and (row["locator"] or old.same_start)
    ]
    marks = Counter(mark for one in hashes for mark in marks_of(one, old))

    def is_known(one: Listed) -> bool:
        # Unrelated feeds number their entries alike, so a key alone proves nothing.
        same_page = resolve(one.key) or (resolve(one.url) and one.url == urls.get(one.key))
        return (
            (one.key in urls and bool(same_page or old.same_start))
            or one.key in landings
            or any(marks[mark] == 1 for mark in marks_of(one.content_hash or "", old))
        )

    shared = sum(map(is_known, found))
    expected = sum(not row["over"] for row in before)
    return is_rename(old, shared, len(found), expected, job.connector.by_date)


def marks_of(content_hash: str, old: RetiredSite) -> set[str]:
    """Return what an entry or a card is known by. In the same listing, one of its likenesses is enough."""
    return set(content_hash.split(".")) if old.same_start else {content_hash}


def is_rename(old: RetiredSite, shared: int, listed: int, expected: int, by_date: bool) -> bool:
    """Judge by how many documents are `shared` among those `listed` now and those still `expected` of old."""
    fewer, more = sorted((listed, max(expected, shared)))
    if not shared:
        return False
    if old.ran_beside:
        # Two connectors may well read overlapping parts of one site.
        return shared >= (MOST if old.same_start else NEARLY_ALL) * more
    return shared >= MOST * (fewer if old.same_start or by_date else more)
