"""What is wrong now. An incident is opened once, and stays open until its cause is gone."""

from glaneur.store.database import Db
from glaneur.store.masking import mask


def set_incident(db: Db, kind: str, subject: str, message: str | None, *, site: str | None = None) -> None:
    """Open the incident or bring its message up to date. With no message, close it."""
    if message is None:
        db.execute(
            "update incidents set closed_at = now() where (kind, subject) = (%s, %s) and closed_at is null",
            (kind, subject),
        )
    else:
        db.execute(
            """
            insert into incidents (kind, subject, site, message) values (%s, %s, %s, %s)
            on conflict (kind, subject) where closed_at is null do update set message = excluded.message
            """,
            (kind, subject, site, mask(message)),
        )
