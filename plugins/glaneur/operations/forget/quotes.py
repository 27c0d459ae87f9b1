"""Takes the addresses and words of what is erased out of logs, alerts, messages and digests."""

import json
import re
from collections.abc import Callable, Iterable
from typing import Any

from psycopg import sql
from psycopg.rows import DictRow
from psycopg.types.json import Jsonb

from glaneur.operations.forget.search import Quotes
from glaneur.operations.forget.targets import Target
from glaneur.store.database import Db
from glaneur.store.masking import mask
from glaneur.store.texts import edit_texts

MOST_PATTERNS = 32
QUOTING = {
    "steps": ("error",),
    "documents": ("error_message", "discarded_reason"),
    "incidents": ("message",),
    "messages": ("subject", "text", "html"),
    "digests": ("body",),
    "outbox": ("error",),
    "decisions": ("was", "reason"),
    "actions": ("reason",),
    "replays": ("selection", "error", "report"),
    "replay_documents": ("error",),
    "replay_examples": ("before", "after"),
}
# Titles, and any value of several words. What another document of the site also says is not this one's own.
WORDS = r"""
    with said as (
        select document_id = any(%(ids)s) as own, field.key, field.value #>> '{}' as value
        from records join readings on readings.id = reading_id join documents on documents.id = document_id,
            jsonb_each(fields) as field
        where site = any(%(sites)s) and jsonb_typeof(field.value) = 'string'
        union all
        select document_id = any(%(ids)s), 'title', content ->> 'title'
        from captures join documents on documents.id = document_id where site = any(%(sites)s)
    )
    select value from said group by value
    having bool_and(own)
        and (bool_or(key = 'title') and length(value) > 3 or value ~ '[[:alpha:]]{2}.* .*\w\w|@')
"""


def addresses_of(db: Db, target: Target, images: Iterable[str]) -> set[str]:
    """Leave out an address that is also a listing's or another document's, as a feed's is."""
    given = {*images, *(one[name] for one in target.documents for name in ("key", "url", "landing"))}
    rows = db.execute(
        """
        select unnest(%s::text[]) as address
        except select url from documents where id <> all(%s)
        except select url from fetches where purpose = 'listing'
        """,
        ([one for one in given if one and "://" in one], [one["id"] for one in target.documents]),
    )
    return {form for row in rows for form in (row["address"], mask(row["address"]))}


def words_of(db: Db, target: Target) -> set[str]:
    params = {
        "ids": [one["id"] for one in target.documents],
        "sites": [one["site"] for one in target.documents],
    }
    return {row["value"].strip().partition("\n")[0] for row in db.execute(WORDS, params)} - {""}


def scrub(db: Db, quotes: Quotes) -> None:
    likes = like_patterns(quotes)
    lines = _scrub(db, "log_lines", "message", likes, quotes.cut)
    for table, columns in QUOTING.items():
        for column in columns:
            _scrub(db, table, column, likes, quotes.cut)
    # A model may have put those lines into other words, but it had to cite them.
    cites = Quotes(f"log {line['id']}" for line in lines)
    for table, column in (("digests", "body"), ("messages", "text")):
        _scrub(db, table, column, like_patterns(cites), cites.blank)


def like_patterns(quotes: Quotes) -> list[str]:
    """Return a few patterns that let through every row with a quote, in text or in JSON."""
    forms = {form for one in quotes.is_whole for form in (one, json.dumps(one, ensure_ascii=False)[1:-1])}
    by_width = ({form[:width] for form in forms} for width in (200, 30, 15, 4, 0))
    openings = next(some for some in by_width if len(some) <= MOST_PATTERNS)
    return ["%" + re.sub(r"[\\%_]", r"\\\g<0>", one) + "%" for one in openings]


def _scrub(db: Db, table: str, column: str, likes: list[str], edit: Callable[[str], str]) -> list[DictRow]:
    """Edit each line of a column, and return the rows that this changed."""
    names = {"table": sql.Identifier(table), "column": sql.Identifier(column)}
    find = sql.SQL(
        "select ctid::text, pg_typeof({column}) = 'jsonb'::regtype as is_json, * from {table} "
        "where {column}::text like any(%s) for no key update"
    ).format(**names)
    changed = [row for row in db.cursor().stream(find, (likes,)) if edited(row[column], edit) != row[column]]
    db.cursor().executemany(
        sql.SQL("update {table} set {column} = %s where ctid = %s::tid").format(**names),
        [((Jsonb if row["is_json"] else str)(edited(row[column], edit)), row["ctid"]) for row in changed],
    )
    return changed


def edited(value: Any, edit: Callable[[str], str]) -> Any:
    return edit_texts(value, lambda text: "\n".join(map(edit, text.split("\n"))))
