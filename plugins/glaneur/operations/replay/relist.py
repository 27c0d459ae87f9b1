"""Runs today's connector over a site's kept listings or, to download a feed again, against the site."""

import json
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import partial
from typing import Any

from psycopg.types.json import Jsonb
from pydantic_core import to_json

from glaneur.acquire.request import Request
from glaneur.acquire.response import Response
from glaneur.acquire.site import Download, Interval
from glaneur.authoring.trial import kept_answers
from glaneur.errors import ConnectorError, FetchError, WaitError
from glaneur.messages import Message
from glaneur.operations.replay.jobs import Jobs
from glaneur.operations.replay.worker import give_way
from glaneur.pipeline import fetch
from glaneur.pipeline.job import OUTAGES, Job
from glaneur.pipeline.list import describe, gather
from glaneur.store.entries import run_intervals
from glaneur.store.fetches import get_fetches
from glaneur.store.listings import Listed

FORGOTTEN = Message("holds_forgotten", "It holds something that was forgotten.")
KEPT_LISTINGS = """
    select run_id, array_agg(fetches.id order by fetches.id) as fetch_ids, max(fetched_at) as moment,
        bool_or(is_marked('blob', sha256)) as erased
    from fetches join runs on runs.id = run_id
    where site = %s and purpose = 'listing' and kind <> 'replay' and url not like 'file:%%'
    group by run_id order by max(interval_end) desc, run_id desc
"""
FEEDS_SELECTED = """
    select site, array_agg(distinct fetches.run_id) as run_ids
    from replay_documents join documents on documents.id = document_id join fetches on fetches.id = fetch_id
    where replay_id = %s and locator is not null group by site order by site
"""
FOUND = """
    with found as (
        select * from jsonb_to_recordset(%(found)s) as _ (
            key text, url text, format text, fetch_id bigint, locator text, content_hash text,
            declared jsonb, left_the_listing boolean
        )
        where not is_forgotten(%(site)s, key, url, content_hash)
    )
"""
ADD_LINKS = f"""{FOUND}
    insert into replay_links select %(replay)s, %(site)s, key, url, format, declared from found
    where locator is null and not exists (select from documents where (site, key) = (%(site)s, found.key))
    on conflict do nothing
"""
# A reading needs its document. This one waits for no work, and any listing that holds it takes it over.
ADD_ENTRIES = f"""{FOUND}
    insert into documents (site, key, url, format, content_hash, state)
    select %(site)s, key, url, format, '', 'proposed' from found where locator is not null
    on conflict do nothing
"""
CHANGES = f"""{FOUND}, changes as (
        select documents.id as document_id, found.fetch_id, case
            when found.locator is null
                then jsonb_build_object('format', found.format, 'declared', found.declared)
            when documents.fetch_id is null then to_jsonb(found) - 'key'
            else to_jsonb(found) - 'key' - 'left_the_listing'
        end as relisted
        from found join documents using (key)
        where site = %(site)s and dismissed_at is null and gone_at is null and not is_alias and case
            when found.locator is null then documents.locator is null and documents.fetch_id is not null
                and (documents.format, documents.declared) <> (found.format, found.declared)
            else found.fetch_id >= coalesce(documents.fetch_id, 0)
                and (documents.url, documents.format, documents.content_hash, documents.declared)
                    is distinct from (found.url, found.format, found.content_hash, found.declared)
        end
    )
"""
SELECT_CHANGES = f"""{CHANGES}
    insert into replay_documents (replay_id, document_id, relisted)
    select %(replay)s, document_id, relisted from changes order by fetch_id desc, document_id
    on conflict (replay_id, document_id) do update set relisted = excluded.relisted
"""
NOTE_CHANGES = f"""{CHANGES}
    update replay_documents set relisted = changes.relisted from changes
    where (replay_id, replay_documents.document_id) = (%(replay)s, changes.document_id)
"""


def relist_kept(jobs: Jobs, site: str, since: datetime | None, before: datetime | None) -> Iterator[Message]:
    """Select what the connector now finds, the newest listing's word first. Yield what went wrong."""
    job, label = jobs.of(site), f"{site}: kept listings"
    listings = job.db.execute(KEPT_LISTINGS, (site,)).fetchall()
    seen: set[str] = set()
    latest: set[str] | None = None
    failures = []
    for done, listing in enumerate(listings):
        jobs.progress(label, done, len(listings))
        chosen = (not since or listing["moment"] >= since) and (not before or listing["moment"] < before)
        if not chosen and done:
            continue
        give_way(jobs)
        fetches = dict(sorted(get_fetches(job.db, listing["fetch_ids"]).items()))
        answer = kept_answers(job.workspace, site, fetches, listing["run_id"])
        things, failure = _found(job, run_intervals(job.db, listing["run_id"]), partial(_good, answer))
        if not done and not failure and not job.connector.by_date:
            latest = {thing["key"] for thing in things}
        if chosen:
            failures += [FORGOTTEN if listing["erased"] else failure]
            new = [
                thing | {"left_the_listing": latest is not None and thing["key"] not in latest}
                for thing in things
                if thing["key"] not in seen
            ]
            seen.update(thing["key"] for thing in new)
            _write(jobs, site, new, ADD_LINKS, ADD_ENTRIES, SELECT_CHANGES)
    jobs.progress(label, len(listings), len(listings))
    if causes := list(filter(None, failures)):
        yield Message(
            "listings_cut_short",
            "{site}: {count} of {total} kept listings were not read to the end. {cause}",
            site=site,
            count=len(causes),
            total=len(failures),
            cause=causes[0],
        )


def relist_feeds(jobs: Jobs) -> Iterator[Message]:
    """An entry has no address of its own, so its feed is asked for. One that has left it keeps its bytes."""
    for feed in jobs.db.execute(FEEDS_SELECTED, (jobs.replay.id,)).fetchall():
        site = feed["site"]
        try:
            job = jobs.of(site)
        except ConnectorError:
            continue
        if reason := jobs.why_not_asked(site):
            yield Message(
                "not_downloaded", "{site} is read from its kept bytes. {cause}", site=site, cause=reason
            )
            continue
        give_way(jobs)
        run_ids = feed["run_ids"] if job.connector.by_date else [job.run.id]
        intervals = sorted({one for run in run_ids for one in run_intervals(job.db, run)}, reverse=True)
        things, failure = _found(job, intervals, partial(fetch.download, job, purpose="listing"))
        if failure:
            raise FetchError(
                Message(
                    "feed_failed",
                    "The feed of {site} could not be downloaded again. {cause}",
                    site=site,
                    cause=failure,
                )
            )
        _write(jobs, site, things, NOTE_CHANGES)


def _good(answer: Download, request: Request) -> tuple[Response, int]:
    response, fetch_id = answer(request)
    return response.require_ok(), fetch_id


def _found(
    job: Job, intervals: Sequence[tuple[datetime, datetime]], download: Download
) -> tuple[list[dict[str, Any]], Message | None]:
    """Return the documents of all these intervals as JSON, and the first failure."""
    found: dict[str, Listed] = {}
    failure = None
    for interval in intervals:
        try:
            gather(job, Interval(*interval), download, found)
        except (*OUTAGES, WaitError):
            raise
        except (Exception, SystemExit) as error:
            failure = failure or describe(job, error)
    return [one._asdict() | {"declared": json.loads(one.declared)} for one in found.values()], failure


def _write(jobs: Jobs, site: str, things: list[dict[str, Any]], *statements: str) -> None:
    with jobs.db.transaction():
        # As a night's listing does, so that the two never add the same document.
        jobs.db.execute("select from sites where name = %s for no key update", (site,))
        for statement in statements:
            jobs.db.execute(
                statement, {"found": Jsonb(things, dumps=to_json), "site": site, "replay": jobs.replay.id}
            )
