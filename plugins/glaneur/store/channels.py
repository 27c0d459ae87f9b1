"""The table of alert channels: when each was first seen, and how its last message fared."""

from collections.abc import Mapping
from datetime import timedelta

from psycopg.rows import DictRow

from glaneur.store.database import Db
from glaneur.store.notifications import WAITING


def known_channels(db: Db) -> dict[str, DictRow]:
    return {row["key"]: row for row in db.execute("select key, name, error from channels")}


def save_channel(db: Db, key: str, name: str, error: str | None) -> None:
    """Add a channel. One that is already known only takes the new name."""
    db.execute(
        "insert into channels (key, name, error) values (%s, %s, %s) "
        "on conflict (key) do update set name = excluded.name",
        (key, name, error),
    )


def note_outcome(db: Db, key: str, error: str | None, delivered: bool) -> None:
    db.execute(
        "update channels set error = %s, delivered_at = case when %s then now() else delivered_at end "
        "where key = %s",
        (error, delivered, key),
    )


def health_of(db: Db, names: Mapping[str, str]) -> list[DictRow]:
    """Return the state of each channel, in the order given. `names` is by key."""
    query = f"""
        select listed.name, error is null as ok, error, delivered_at,
            (select count(*) from deliveries where channel = key and {WAITING}) as waiting
        from unnest(%s::text[], %s::text[]) with ordinality as listed (key, name, position)
        left join channels using (key) order by position
    """
    return db.execute(query, (list(names), list(names.values()))).fetchall()


def unproven_channels(db: Db, idle: timedelta, new_ones: bool) -> set[str]:
    """Return the keys of the channels that fail or have been `idle`, and for which no message waits."""
    query = f"""
        select key from channels
        where (coalesce(delivered_at, first_seen_at) < now() - %s or error is not null
                or %s and delivered_at is null)
            and not exists (select from deliveries where channel = key and {WAITING})
    """
    return {row["key"] for row in db.execute(query, (idle, new_ones))}
