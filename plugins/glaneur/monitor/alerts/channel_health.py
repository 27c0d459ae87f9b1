"""Whether each channel works, as far as its last message shows."""

from collections.abc import Sequence
from datetime import timedelta

from psycopg.rows import DictRow

from glaneur.messages import quote
from glaneur.monitor.alerts.channels import UNKNOWN_ADDRESS, Channel
from glaneur.store.database import Db
from glaneur.store.incidents import FAILING_CHANNEL, set_all_incidents
from glaneur.store.notifications import WAITING

TEST_AFTER = timedelta(days=7)


def review_channels(db: Db, channels: Sequence[Channel]) -> None:
    """Take note of new channels, and keep an incident open for each one that fails."""
    known = {row["key"]: row for row in db.execute("select key, name, error from channels")}
    failing = {}
    for channel in channels:
        row = known.get(channel.key)
        error = row["error"] if row else None if channel.service() else UNKNOWN_ADDRESS
        if not row or row["name"] != channel.name:
            db.execute(
                "insert into channels (key, name, error) values (%s, %s, %s) "
                "on conflict (key) do update set name = excluded.name",
                (channel.key, channel.name, error),
            )
        if error:
            failing[channel.key] = (
                f"In GLANEUR_ALERT_URLS, {channel.name} fails. {error} "
                "Its messages are kept. Mend it, then run `glaneur doctor`."
            )
    set_all_incidents(db, FAILING_CHANNEL, {name: quote(text) for name, text in failing.items()})


def note_outcome(db: Db, channel: Channel, error: str | None, delivered: bool) -> None:
    db.execute(
        "update channels set error = %s, delivered_at = case when %s then now() else delivered_at end "
        "where key = %s",
        (error, delivered, channel.key),
    )


def channel_health(db: Db, channels: Sequence[Channel]) -> list[DictRow]:
    query = f"""
        select listed.name, error is null as ok, error, delivered_at,
            (select count(*) from deliveries where channel = key and {WAITING}) as waiting
        from unnest(%s::text[], %s::text[]) with ordinality as listed (key, name, position)
        left join channels using (key) order by position
    """
    return db.execute(query, ([c.key for c in channels], [c.name for c in channels])).fetchall()


def due_for_a_test(db: Db, channels: Sequence[Channel], new_ones: bool) -> list[Channel]:
    """Any message that arrives is a test too. A failing channel with nothing to retry needs one."""
    rows = db.execute(
        f"""
        select key from channels
        where (coalesce(delivered_at, first_seen_at) < now() - %s or error is not null
                or %s and delivered_at is null)
            and not exists (select from deliveries where channel = key and {WAITING})
        """,
        (TEST_AFTER, new_ones),
    )
    due = {row["key"] for row in rows}
    return [channel for channel in channels if channel.key in due]
