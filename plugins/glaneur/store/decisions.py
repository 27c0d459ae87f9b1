"""What people have decided. A decision holds to records, so it outlives every build and replay."""

import getpass
from collections.abc import Collection, Sequence
from typing import Any, Literal
from uuid import UUID

from psycopg.rows import DictRow
from psycopg.types.json import Jsonb

from glaneur.store.database import Db, one

Kind = Literal["merge", "split", "correct", "discard", "exclude", "adopt"]


def matches(text: str, pattern: str) -> str:
    """Return SQL that tries a regular expression regardless of case and accents, in any locale."""
    plain = "regexp_replace(normalize({}, nfkd), '[\\u0300-\\u036f]', '', 'g')"
    return f"{plain.format(text)} ~* {plain.format(pattern)}"


def add_decision(
    db: Db,
    dataset: str,
    kind: Kind,
    reason: str | None,
    *,
    items: Sequence[UUID] = (),
    apart: Collection[int] = (),
    field: str | None = None,
    value: Any = None,
    was: Any = None,
    site: str | None = None,
    pattern: str | None = None,
    by: str | None = None,
) -> int:
    """Bind it to the records of `items`, and ask for a build. A split takes the documents `apart`."""
    about = (next(iter(items), None), field, Jsonb(value), Jsonb(was), site, pattern)
    with db.transaction():
        decision = one(
            db,
            "insert into decisions "
            "(dataset, kind, reason, decided_by, item_id, field, value, was, site, pattern) "
            "values (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s) returning id",
            (dataset, kind, reason, by or local_user(), *about),
        )["id"]
        db.execute(
            "insert into decision_records "
            "select %s, document_id, part, document_id = any(%s) from item_records where item_id = any(%s)",
            (decision, list(apart), list(items)),
        )
        db.execute(
            "update items set parted_from = null where id = any(%(items)s) or parted_from = any(%(items)s)",
            {"items": list(items)},
        )
        _ask_for_build(db, dataset)
    return int(decision)


def undo_decision(db: Db, decision: int) -> bool:
    """Return whether it was in force."""
    with db.transaction():
        row = db.execute(
            "update decisions set undone_at = now() where id = %s and undone_at is null returning dataset",
            (decision,),
        ).fetchone()
        if row:
            _ask_for_build(db, row["dataset"])
    return row is not None


def decisions_in_force(db: Db) -> list[DictRow]:
    return db.execute(
        """
        select id, dataset, kind, item_id as item, site, field, pattern, value, reason,
            decided_by, decided_at,
            (select count(*) from items where hidden_by = decisions.id and merged_into is null) as hides
        from decisions where undone_at is null order by id
        """
    ).fetchall()


def _ask_for_build(db: Db, dataset: str) -> None:
    db.execute("update datasets set revision = revision + 1 where name = %s", (dataset,))


def local_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container may run under a number that has no name.
        return "unknown"
