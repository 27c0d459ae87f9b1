"""Writes the digest, stores it and hands it to the outbox."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from glaneur.monitor.alerts.delivery import deliver
from glaneur.monitor.alerts.review import review
from glaneur.monitor.digest.activity import Activity, gather
from glaneur.monitor.digest.compose import Digest, compose
from glaneur.monitor.digest.sanitize import cleaner
from glaneur.monitor.status import NO_CHANNEL, verdict
from glaneur.monitor.workload import total_workload
from glaneur.settings import Settings
from glaneur.store.database import Db, one
from glaneur.store.digests import add_digest, end_of_last_morning
from glaneur.store.notifications import post_message
from glaneur.store.workspace import Workspace

DAY = timedelta(hours=24)
LONGEST_PERIOD = timedelta(days=7)


@dataclass
class Written:
    digest: Digest
    start: datetime
    end: datetime
    id: int | None = None
    """None if it was not stored."""
    channel_errors: list[str] = field(default_factory=list)


def write_digest(workspace: Workspace, *, morning: date | None = None, send: bool = True) -> Written:
    """Write the digest. That of one `morning` is stored and sent once, however often it is asked for."""
    settings = workspace.settings
    with workspace.database() as db:
        review(db, settings, None)
        start, end = period(db, scheduled=morning is not None)
        day = morning or end.astimezone(settings.timezone).date()
        digest = compose(activity_of(db, settings, start, end), day, settings, total_workload(db, settings))
        written = Written(digest, start, end)
        if send:
            written.id = store(db, written, morning)
            written.channel_errors = deliver(db, settings)
    return written


def period(db: Db, scheduled: bool) -> tuple[datetime, datetime]:
    """Return the period to report. A scheduled digest reaches back to the last one, so as to leave no gap."""
    end, last = one(db, "select now()")["now"], end_of_last_morning(db) if scheduled else None
    return max(min(end - DAY, last or end), end - LONGEST_PERIOD), end


def activity_of(db: Db, settings: Settings, start: datetime, end: datetime) -> list[Activity]:
    # Whoever reads a digest that no channel carries has asked for it, and the command tells them.
    alerts = [alert for alert in verdict(db, settings)["alerts"] if alert["kind"] != NO_CHANNEL]
    return gather(db, start, end, alerts, cleaner(settings))


def store(db: Db, written: Written, morning: date | None) -> int | None:
    digest = written.digest
    with db.transaction():
        number = add_digest(
            db,
            (written.start, written.end),
            morning,
            language=digest.language,
            ok=digest.ok,
            subject=digest.subject,
            body=digest.body,
            model=digest.model,
        )
        if number:
            post_message(db, topic="digest", subject=digest.subject, text=digest.body, key=f"digest {number}")
    return number
