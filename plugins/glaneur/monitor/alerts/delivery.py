"""Empties the outbox: each message to each channel, in order, until the channel has taken it."""

from collections.abc import Sequence

from psycopg.rows import DictRow

from glaneur.monitor.alerts.channel_health import channel_health, review_channels
from glaneur.monitor.alerts.channels import Channel, configured_channels
from glaneur.monitor.alerts.wording import Wording
from glaneur.settings import Settings
from glaneur.store import notifications
from glaneur.store.channels import note_outcome
from glaneur.store.database import Db, Lock, locked

ATTEMPTS_BEFORE_DOUBT = 3


def deliver(db: Db, settings: Settings) -> list[str]:
    """Send what waits, and return what is wrong with each channel that fails. Call it in no transaction."""
    channels = configured_channels(settings)
    with locked(db, Lock.ALERTS):
        review_channels(db, channels)
        notifications.address_messages(db, [channel.key for channel in channels])
        for channel in channels:
            _send_waiting(db, channel)
        review_channels(db, channels)
    return [f"{row['name']}: {row['error']}" for row in channel_health(db, channels) if row["error"]]


def _send_waiting(db: Db, channel: Channel) -> None:
    notifications.abandon_refused(db, channel.key)
    queue = notifications.waiting_messages(db, channel.key)
    refusal, works = None, False
    while queue:
        message = queue.pop(0)
        if error := _send(db, channel, message, refusal):
            # The fault may be this message's own, and must not then hold up the others. The newest tells.
            doubted = message["attempts"] >= ATTEMPTS_BEFORE_DOUBT
            works = doubted and (works or (bool(queue) and not _send(db, channel, queue.pop(), error)))
            if not works:
                return
            refusal = error


def _send(db: Db, channel: Channel, message: DictRow, earlier_error: str | None) -> str | None:
    error = channel.send(message["topic"], message["subject"], message["text"], message["html"])
    with db.transaction():
        notifications.note_attempt(db, message["id"], channel.key, error)
        note_outcome(db, channel.key, error or earlier_error, delivered=error is None)
    return error


def post_tests(db: Db, settings: Settings, channels: Sequence[Channel]) -> None:
    """Post a test to each channel for which none waits, so that tests do not pile up behind an outage."""
    for channel in channels:
        if not any(message["topic"] == "test" for message in notifications.waiting_messages(db, channel.key)):
            subject, text = Wording(settings).test(channel)
            notifications.post_message(db, topic="test", subject=subject, text=text, only_channel=channel.key)


def try_channels(db: Db, settings: Settings) -> list[DictRow]:
    """Send a test to every channel now, and return their health."""
    channels = configured_channels(settings)
    with locked(db, Lock.ALERTS):
        review_channels(db, channels)
        notifications.address_messages(db, [channel.key for channel in channels])
        post_tests(db, settings, channels)
        deliver(db, settings)
    return channel_health(db, channels)
