"""The table of digests that were written."""

from datetime import date, datetime

from glaneur.store.database import Db, one


def add_digest(
    db: Db,
    period: tuple[datetime, datetime],
    morning: date | None,
    *,
    language: str,
    ok: bool,
    subject: str,
    body: str,
    model: str | None,
) -> int | None:
    """Store a digest and return its id, or None if that `morning` has one already."""
    query = """
        insert into digests (period_start, period_end, scheduled_for, language, ok, subject, body, model)
        values (%s, %s, %s, %s, %s, %s, %s, %s)
        on conflict (scheduled_for) do nothing returning id
    """
    row = db.execute(query, (*period, morning, language, ok, subject, body, model)).fetchone()
    return row["id"] if row else None


def end_of_last_morning(db: Db) -> datetime | None:
    """Return the end of the period that the last scheduled digest covers."""
    end: datetime | None = one(db, "select max(period_end) from digests where scheduled_for is not null")[
        "max"
    ]
    return end
