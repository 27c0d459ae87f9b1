"""The blobs whose bytes did not match their hash at the last audit. Every audit reads them again."""

from glaneur.store.database import Db


def note_damaged(db: Db, hashes: list[str]) -> None:
    with db.transaction():
        db.execute("delete from damaged_blobs")
        db.execute("insert into damaged_blobs select unnest(%s::text[]) on conflict do nothing", (hashes,))
