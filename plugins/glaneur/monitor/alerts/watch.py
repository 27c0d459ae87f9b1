"""One round of the watch: look for what no run reports, send the alerts, and call the heartbeat."""

import logging
from datetime import datetime, timedelta

import httpx

from glaneur.acquire.discovery import loadable_connector
from glaneur.messages import Message
from glaneur.monitor.alerts import delivery, missed_runs
from glaneur.monitor.alerts.announce import announce
from glaneur.monitor.alerts.channel_health import channel_health, due_for_a_test, review_channels
from glaneur.monitor.alerts.channels import configured_channels
from glaneur.monitor.alerts.review import deadline_of, review, watched_connectors
from glaneur.monitor.alerts.scheduler import Processes, record_round
from glaneur.monitor.alerts.wording import Wording
from glaneur.monitor.trends import review_sites
from glaneur.operations.inactive_sites import hidden_sites
from glaneur.quality.run_incidents import report_dead_worker
from glaneur.settings import Settings
from glaneur.store.database import Db, Lock, locked, one
from glaneur.store.incidents import MISSED_RUN, STOPPED_SCHEDULER, set_incident
from glaneur.store.notifications import address_messages, post_message
from glaneur.store.sites import site_states

GATHER = timedelta(minutes=15)
BUSY_HOUR = 3
"""With so many sites due within the hour, a failure waits to see whether others follow."""
HEARTBEAT_PATIENCE = timedelta(minutes=30)

# Else it writes the heartbeat's address to the task's log.
logging.getLogger("httpx").setLevel(logging.WARNING)


def look_and_tell(db: Db, settings: Settings, processes: Processes | None = None) -> list[str]:
    """Make one round for a command. Return what is wrong with each channel that fails."""
    try:
        _look(db, settings, processes)
    finally:
        errors = tell(db, settings)
    return errors


def keep_watch(db: Db, settings: Settings) -> None:
    """Make one round for the scheduler. That it is called at all proves that the scheduler works."""
    channels = configured_channels(settings)
    with db.transaction():
        was_told = db.execute(
            "select from incidents where kind = %s and announced_at is not null and settled_at is null",
            (STOPPED_SCHEDULER,),
        ).rowcount
        gap = record_round(db, [channel.key for channel in channels])
        if gap and channels and not was_told and gap[1] - gap[0] > deadline_of(settings):
            subject, text = Wording(settings).scheduler_back(*gap)
            post_message(db, topic="recovery", subject=subject, text=text)
    try:
        missed_runs.note_schedules(db, watched_connectors(db, settings)[0])
        missed_runs.review_folder(db, settings.connectors)
        _look(db, settings, None)
    finally:
        tell(db, settings, _time_to_gather(db))
    health = channel_health(db, channels)
    if settings.heartbeat_url is None:
        set_incident(db, "failing_heartbeat", "heartbeat", None)
    elif health and all(channel["ok"] for channel in health):
        error = call_heartbeat(settings.heartbeat_url.get_secret_value())
        set_incident(db, "failing_heartbeat", "heartbeat", error, patience=HEARTBEAT_PATIENCE)


def _look(db: Db, settings: Settings, processes: Processes | None) -> None:
    review(db, settings, processes)
    review_sites(db, sorted(site_states(db).keys() - hidden_sites(db, settings)))


def tell(db: Db, settings: Settings, gather: timedelta | None = None) -> list[str]:
    """Post and send what is due, and return what is wrong with each channel that fails.

    Only the scheduler gives `gather` (see `announce`), and only it tests a channel that is merely new.
    """
    channels, hidden = configured_channels(settings), hidden_sites(db, settings)
    with locked(db, Lock.ALERTS):
        review_channels(db, channels)
        announce(db, settings, hidden, gather)
        address_messages(db, [channel.key for channel in channels])
        delivery.post_tests(db, settings, due_for_a_test(db, channels, new_ones=gather is not None))
        errors = delivery.deliver(db, settings)
        # A channel that has just failed, or come back, is news for the others.
        if announce(db, settings, hidden, gather):
            errors = delivery.deliver(db, settings)
    return errors


def call_heartbeat(url: str) -> Message | None:
    """Call the heartbeat. Return what went wrong, without the address, which is a secret."""
    try:
        answer = httpx.get(url, timeout=10, follow_redirects=True)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        return Message(
            "heartbeat_silent", "GLANEUR_HEARTBEAT_URL does not answer ({kind}).", kind=type(error).__name__
        )
    if answer.is_success:
        return None
    return Message(
        "heartbeat_refused", "GLANEUR_HEARTBEAT_URL answered HTTP {status}.", status=answer.status_code
    )


def deadline_missed(db: Db, settings: Settings, site: str, key: str, queued: datetime, failed: bool) -> None:
    """Report that the scheduler's run of that key had not succeeded by its deadline."""
    query = """
        select status, continues from runs
        where site = %s and kind = 'collect' and (scheduler_key = %s or started_at > %s)
        order by id desc limit 1
    """
    run, deadline = db.execute(query, (site, key, queued)).fetchone(), deadline_of(settings)
    # A run that has ended has said for itself how it went.
    if site in hidden_sites(db, settings) or (run and run["status"] != "running"):
        return
    if failed:
        report_dead_worker(db, site)
    # A backlog that is being published in instalments is long, and not late.
    elif not (run and run["continues"]):
        connector = loadable_connector(settings.connectors, site)
        if missed_runs.time_allowed(connector, queued, deadline) == queued + deadline:
            set_incident(db, MISSED_RUN, site, missed_runs.overdue(site, queued + deadline), site=site)
    tell(db, settings, _time_to_gather(db))


def _time_to_gather(db: Db) -> timedelta:
    soon = one(db, "select count(*) from schedules where next_run < now() + interval '1 hour'")["count"]
    return GATHER if soon >= BUSY_HOUR else timedelta(0)
