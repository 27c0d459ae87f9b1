"""Who changed what in the backoffice."""

from collections.abc import Sequence

from psycopg.rows import DictRow

from glaneur.store.database import Db, one
from glaneur.store.masking import mask


def add_action(
    db: Db,
    by: str,
    kind: str,
    subject: object = None,
    reason: str | None = None,
    documents: Sequence[int] = (),
) -> int:
    row = one(
        db,
        "insert into actions (done_by, kind, subject, reason, document_ids) "
        "values (%s, %s, %s, %s, %s) returning id",
        (by, kind, None if subject is None else str(subject), reason and mask(reason), list(documents)),
    )
    return int(row["id"])


def actions_before(db: Db, before: int, most: int) -> list[DictRow]:
    return db.execute(
        "select id, done_at, done_by, kind, subject, reason, cardinality(document_ids) as documents, "
        "document_ids[1] as document from actions where id < %s order by id desc limit %s",
        (before, most),
    ).fetchall()
