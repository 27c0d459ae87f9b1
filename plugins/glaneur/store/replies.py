"""The model's replies, kept by the hash of the exact request and model."""

from glaneur.store.database import Db


class StoredReplies:
    def __init__(self, db: Db) -> None:
        self._db = db

    def get(self, key: str) -> str | None:
        row = self._db.execute("select reply from model_replies where request_sha256 = %s", (key,)).fetchone()
        return str(row["reply"]) if row else None

    def put(self, key: str, model: str, reply: str) -> None:
        self._db.execute(
            "insert into model_replies values (%s, %s, %s) on conflict do nothing", (key, model, reply)
        )
