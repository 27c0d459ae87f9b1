"""What a person can do about an alert: acknowledge it or snooze it. Either holds for all its sites."""

from collections.abc import Sequence
from datetime import datetime

from glaneur.errors import InputError
from glaneur.messages import Message
from glaneur.store.database import Db
from glaneur.store.incidents import set_acknowledged, set_snoozed


def acknowledge(db: Db, ids: Sequence[int], by: str) -> None:
    """Stop the reminders. The recovery is still told."""
    with db.transaction():
        _refuse_unknown(set_acknowledged(db, ids, by))


def snooze(db: Db, ids: Sequence[int], until: datetime, by: str) -> None:
    """Say nothing of the trouble until then, even if it goes and comes back. Then remind, if it lasts."""
    with db.transaction():
        _refuse_unknown(set_snoozed(db, ids, until, by))


def _refuse_unknown(ids: set[int]) -> None:
    if ids:
        raise InputError(
            Message(
                "unknown_alert",
                "No open alert has the number {number}. `glaneur alerts` lists them.",
                number=min(ids),
            )
        )
