"""The parts of an imported entry's content hash: its likenesses, what it says, and its last id."""

import re

from glaneur.acquire.recognition import digest
from glaneur.datasets.events.formats.copies.outlines import Known, Row

MADE_UP_KEY = re.compile(r"[0-9a-f]{32}")


def without_id(content_hash: str) -> str:
    return content_hash.partition("~")[0]


def content(content_hash: str) -> str:
    return without_id(content_hash).rpartition(".")[2]


def id_of_row(row: Row) -> str:
    return digest(row.own_id)[:12] if row.own_id else ""


def id_of_known(known: Known) -> str:
    """Return its id, in the form of `id_of_row`. The hash holds it only where it is not the key."""
    return known.entry.content_hash.partition("~")[2] or digest(known.entry.key)[:12]


def has_id(known: Known) -> bool:
    return "~" in known.entry.content_hash or not MADE_UP_KEY.match(known.entry.key)


def to_store(row: Row, key: str, known: Known | None) -> str:
    """Return a row's content hash. One that says the same as before keeps it, and is not read again."""
    stored = row.entry.content_hash
    if known and content(known.entry.content_hash) == content(stored):
        stored = without_id(known.entry.content_hash)
    return f"{stored}~{id_of_row(row)}" if row.own_id not in ("", key) else stored
