"""What `glaneur forget` leaves behind: hashes by which an erased thing is known if it comes again."""

from collections.abc import Iterable, Mapping
from typing import Literal

from glaneur.store.database import Db, one

Kind = Literal["key", "entry", "page", "image", "blob"]


def add_markers(db: Db, erasure_id: int, values: Mapping[Kind, Iterable[str]]) -> None:
    for kind, marked in values.items():
        db.execute(
            "insert into markers select %s, fingerprint(unnest(%s::text[])), %s on conflict do nothing",
            (kind, list(marked), erasure_id),
        )


def any_marked(db: Db, kinds: Iterable[Kind], values: Iterable[str]) -> bool:
    query = """
        select exists (
            select from markers
            where kind = any(%s) and hash = any(array(select fingerprint(unnest(%s::text[]))))
        )
    """
    return bool(one(db, query, (list(kinds), list(values)))["exists"])
