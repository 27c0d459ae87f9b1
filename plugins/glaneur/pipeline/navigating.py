"""Runs a connector's function against its site."""

import json
from collections.abc import Iterator

from glaneur.acquire.listed import Entry, Link
from glaneur.acquire.navigation import walk_in_time
from glaneur.acquire.recognition import recognise
from glaneur.acquire.site import Interval
from glaneur.pipeline.job import OUTAGES, Job
from glaneur.store.entries import known_entries
from glaneur.store.listings import Listed


def navigate(job: Job, interval: Interval) -> Iterator[Listed]:
    """Entries with no lasting id come last, since only the whole listing shows which documents they are."""
    nameless: list[Entry] = []
    failure = None
    try:
        for thing, found_in in walk_in_time(
            job.connector, interval, lambda request: job.download(request, "listing"), job.transport.name
        ):
            if isinstance(thing, Entry) and thing.provisional:
                nameless.append(thing)
            else:
                yield dated(job, as_listed(thing), found_in)
    except OUTAGES:
        raise
    except Exception as error:
        failure = error
    if nameless:
        for entry in recognise(nameless, known_entries(job.db, job.run.site)):
            yield dated(job, as_listed(entry), interval.told_in(job.connector.zone))
    if failure:
        raise failure


def dated(job: Job, listed: Listed, window: Interval) -> Listed:
    if not job.connector.by_date:
        return listed
    return listed._replace(as_of=window.on(window.first_day).end, window_end=window.end)


def as_listed(thing: Link | Entry) -> Listed:
    listed = Listed(thing.key, thing.url, thing.format, content_hash=thing.content_hash)
    if isinstance(thing, Entry):
        return listed._replace(fetch_id=thing.fetch_id, locator=thing.locator)
    return listed._replace(declared=json.dumps(dict(thing.declared))) if thing.declared else listed
