"""The model's replies, kept by the hash of the exact request and model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from glaneur.store.database import Db

DOCUMENT: ContextVar[int | None] = ContextVar("document", default=None)


@contextmanager
def asking_about(document_id: int) -> Iterator[None]:
    """Tie this thread's questions to a document, so that their replies can be erased with it."""
    token = DOCUMENT.set(document_id)
    try:
        yield
    finally:
        DOCUMENT.reset(token)


class StoredReplies:
    def __init__(self, db: Db) -> None:
        self._db = db

    def get(self, key: str) -> str | None:
        row = self._db.execute(
            """
            with noted as (
                insert into questions select id, %(key)s from documents where id = %(document)s for key share
                on conflict do nothing
            )
            select reply from model_replies where request_sha256 = %(key)s
            """,
            {"key": key, "document": DOCUMENT.get()},
        ).fetchone()
        return str(row["reply"]) if row else None

    def put(self, key: str, model: str, reply: str) -> None:
        """Keep a reply, unless its document was erased while the model wrote it."""
        self._db.execute(
            """
            insert into model_replies select %(key)s, %(model)s, %(reply)s
            where %(document)s::bigint is null or exists (select from documents where id = %(document)s)
            on conflict do nothing
            """,
            {"key": key, "model": model, "reply": reply, "document": DOCUMENT.get()},
        )


def delete_replies(db: Db, document_ids: Sequence[int]) -> list[str]:
    """Delete the replies to the questions that only these documents asked, and return their keys."""
    query = """
        with own as (
            select request_sha256 from questions where document_id = any(%(ids)s)
            except select request_sha256 from questions where document_id <> all(%(ids)s)
        ),
        deleted as (delete from model_replies where request_sha256 in (table own))
        table own
    """
    return [row["request_sha256"] for row in db.execute(query, {"ids": list(document_ids)})]
