"""What people have decided. A decision holds to records, so it outlives every build and replay."""

import getpass
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal, NamedTuple
from uuid import UUID

from psycopg.rows import DictRow
from psycopg.types.json import Jsonb

from glaneur.store import datasets
from glaneur.store.database import Db, one
from glaneur.store.items import forget_partings

Kind = Literal["merge", "split", "correct", "discard", "exclude", "adopt"]
# What a person typed about a record may repeat it.
EMPTY_DECISIONS = """
    with dropped as (delete from decision_records where document_id = any(%(ids)s) returning decision_id)
    update decisions set value = null, was = null, reason = null, undone_at = coalesce(undone_at, now())
    where id in (select decision_id from dropped) and not exists (
        select from decision_records where decision_id = decisions.id and document_id <> all(%(ids)s)
    )
"""
ANSWERS = """
    select record_id, kind, was -> 'values' as fingerprint, was -> 'published_in' as published_in
    from decisions join decision_records on decision_id = id
    where document_id = any(%s) and record_id is not null and undone_at is null
"""
# A record has one answer in force. Each approval is the same, but a rejection is of certain values.
UNDO_OTHER_ANSWER = """
    update decisions set undone_at = now()
    where record_id = %(id)s and undone_at is null
        and (kind <> %(kind)s or kind = 'reject' and was -> 'values' <> %(was)s -> 'values')
"""
ADD_ANSWER = """
    with added as (
        insert into decisions (dataset, kind, reason, decided_by, record_id, was)
        select %(dataset)s, %(kind)s, %(reason)s, %(by)s, %(id)s, %(was)s
        where not exists (select from decisions where record_id = %(id)s and undone_at is null)
        returning id
    )
    insert into decision_records select id, %(document_id)s, %(part)s from added returning decision_id
"""


class Answer(NamedTuple):
    kind: Literal["approve", "reject"]
    fingerprint: str
    """Of the record's values when it was answered for."""
    published_in: int | None = None
    """The reading that stood in for it then. The answer is not about that one, nor those before."""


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
    """Keep a decision about the records of `items`, and ask for a build. A split takes those `apart`."""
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
        forget_partings(db, items)
        datasets.ask_for_build(db, [dataset])
    return int(decision)


def add_answer(
    db: Db, record: Mapping[str, Any], answer: Answer, reason: str | None, by: str | None
) -> int | None:
    """Keep an answer for a screened record. Return its number, or None if it was in force already."""
    params = {name: record[name] for name in ("id", "dataset", "document_id", "part")}
    params |= {
        "kind": answer.kind,
        "was": Jsonb({"values": answer.fingerprint, "published_in": answer.published_in}),
        "reason": reason,
        "by": by or local_user(),
    }
    db.execute(UNDO_OTHER_ANSWER, params)
    row = db.execute(ADD_ANSWER, params).fetchone()
    return row["decision_id"] if row else None


def answers_about(db: Db, document_ids: Sequence[int]) -> dict[UUID, Answer]:
    rows = db.execute(ANSWERS, (list(document_ids),))
    return {row.pop("record_id"): Answer(**row) for row in rows}


def answered_document(db: Db, decision: int) -> DictRow | None:
    """Return the dataset and the document of an approval or a rejection, and None for another decision."""
    query = """
        select dataset, document_id from decisions join decision_records on decision_id = id
        where id = %s and record_id is not null
    """
    return db.execute(query, (decision,)).fetchone()


def undo_decision(db: Db, decision: int) -> bool:
    """Return whether it was in force."""
    with db.transaction():
        row = db.execute(
            "update decisions set undone_at = now() where id = %s and undone_at is null returning dataset",
            (decision,),
        ).fetchone()
        if row:
            datasets.ask_for_build(db, [row["dataset"]])
    return row is not None


def decisions_in_force(db: Db) -> list[DictRow]:
    return db.execute(
        """
        select id, dataset, kind, item_id as item, record_id as record, site, field, pattern, value,
            reason, decided_by, decided_at,
            coalesce(hides, 0) as hides
        from decisions left join (
            select hidden_by as id, count(*) as hides from items where merged_into is null group by 1
        ) as hidden using (id)
        where undone_at is null order by id
        """
    ).fetchall()


def empty_decisions(db: Db, document_ids: Sequence[int]) -> None:
    """Undo and empty the decisions that are about these documents alone."""
    db.execute(EMPTY_DECISIONS, {"ids": list(document_ids)})


def free_external_ids(db: Db, dataset: str, ids: Mapping[str, str]) -> dict[str, str]:
    """Return the ids, by item, that no decision holds. They stay free until the transaction ends."""
    db.execute("lock table external_ids in exclusive mode")
    held = db.execute(
        "select external_id from external_ids join decisions on id = decision_id "
        "where dataset = %s and undone_at is null",
        (dataset,),
    )
    taken = {row["external_id"] for row in held}
    return {item: external for item, external in ids.items() if external not in taken}


def add_external_ids(db: Db, decision: int, ids: Mapping[str, str]) -> None:
    db.execute(
        "insert into external_ids select %s, * from unnest(%s::uuid[], %s::text[])",
        (decision, list(ids), list(ids.values())),
    )


def local_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container may run under a number that has no name.
        return "unknown"
