"""Tracks whether each channel works, as far as its last message shows."""

from collections.abc import Sequence
from datetime import timedelta

from psycopg.rows import DictRow

from glaneur.messages import Message
from glaneur.monitor.alerts.channels import UNKNOWN_ADDRESS, Channel
from glaneur.store.channels import health_of, known_channels, save_channel, unproven_channels
from glaneur.store.database import Db
from glaneur.store.incidents import FAILING_CHANNEL, set_all_incidents

TEST_AFTER = timedelta(days=7)


def review_channels(db: Db, channels: Sequence[Channel]) -> None:
    """Take note of new channels, and keep an incident open for each one that fails."""
    known = known_channels(db)
    failing = {}
    for channel in channels:
        row = known.get(channel.key)
        error = row["error"] if row else None if channel.service() else UNKNOWN_ADDRESS
        if not row or row["name"] != channel.name:
            save_channel(db, channel.key, channel.name, error)
        if error:
            failing[channel.key] = Message(
                "channel_fails",
                "In GLANEUR_ALERT_URLS, {channel} fails. {error:translated} "
                "Its messages are kept. Mend it, then run `glaneur doctor`.",
                channel=channel.label,
                error=error,
            )
    set_all_incidents(db, FAILING_CHANNEL, failing)


def channel_health(db: Db, channels: Sequence[Channel]) -> list[DictRow]:
    return health_of(db, {channel.key: channel.name for channel in channels})


def due_for_a_test(db: Db, channels: Sequence[Channel], new_ones: bool) -> list[Channel]:
    """Return the channels to test. Any message is a test too, so one for which a message waits needs none."""
    due = unproven_channels(db, TEST_AFTER, new_ones)
    return [channel for channel in channels if channel.key in due]
