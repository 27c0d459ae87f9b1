"""Chooses the windows of time for which a run calls a connector that queries by date."""

from datetime import UTC, datetime, timedelta

from glaneur.acquire.intervals import Interval, as_windows
from glaneur.pipeline.job import Job
from glaneur.store import windows


def plan_windows(job: Job, interval: Interval) -> list[Interval]:
    """A backfill lists its own interval. A night adds the overlap, and all that earlier nights left."""
    end = min(interval.end, datetime.now(UTC))
    wanted = [Interval(interval.start, end)]
    if job.run.kind == "collect":
        overlap = timedelta(days=job.connector.overlap_days)
        wanted = [Interval(interval.start - overlap, end)]
        wanted += [Interval(*gap) for gap in windows.owed(job.run, end, overlap)]
    planned = as_windows(wanted, job.connector.zone)
    windows.note_asked(job.run, planned)
    return planned
