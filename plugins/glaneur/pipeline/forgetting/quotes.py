"""Takes the addresses and words of what is erased out of logs, alerts, messages and digests."""

import json
import re
from collections.abc import Collection, Iterable
from typing import Any

from psycopg import sql
from psycopg.types.json import Jsonb

from glaneur.pipeline.forgetting.targets import Target
from glaneur.store.database import Db
from glaneur.store.masking import mask

GONE = "[forgotten]"
OPENING = 60
QUOTING = {
    "log_lines": ("message",),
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


def pattern_of(quotes: Collection[str]) -> re.Pattern[str]:
    """Match from a quote to the end of its line, which says what it was. A long one may have been cut."""
    whole = r"(?![\w/%=-]|[.?&]\w)"
    choices = {
        re.escape(one) + whole if len(one) <= OPENING or "://" in one else re.escape(one[:OPENING])
        for one in quotes
    }
    return re.compile(rf"(?<!\w)(?:{'|'.join(sorted(choices)) or '(?!)'}).*")


def scrub(db: Db, quotes: Collection[str]) -> None:
    pattern = pattern_of(quotes)
    lines = _scrub(db, "log_lines", "message", pattern, quotes)
    for table, columns in QUOTING.items():
        for column in columns if table != "log_lines" else ():
            _scrub(db, table, column, pattern, quotes)
    # A model may have put those lines into other words, but it had to cite them.
    if cites := [f"log {line['id']}" for line in lines]:
        citing = re.compile(rf"(?m)^.*\b(?:{'|'.join(cites)})\b.*")
        for table, column in (("digests", "body"), ("messages", "text")):
            _scrub(db, table, column, citing, cites)


def _scrub(db: Db, table: str, column: str, pattern: re.Pattern[str], quotes: Iterable[str]) -> list[Any]:
    """Return the rows that were changed."""
    openings = {one[:OPENING] for one in quotes}
    openings |= {json.dumps(one, ensure_ascii=False)[1:-1] for one in openings}
    names = {"table": sql.Identifier(table), "column": sql.Identifier(column)}
    find = sql.SQL(
        "select ctid::text, pg_typeof({column}) = 'jsonb'::regtype as is_json, * from {table} "
        "where {column}::text like any(%s) for no key update"
    ).format(**names)
    likes = ["%" + re.sub(r"[\\%_]", r"\\\g<0>", one) + "%" for one in openings]
    changed = []
    for row in db.execute(find, (likes,)).fetchall():
        if (value := without(pattern, row[column])) != row[column]:
            update = sql.SQL("update {table} set {column} = %s where ctid = %s::tid").format(**names)
            db.execute(update, (Jsonb(value) if row["is_json"] else value, row["ctid"]))
            changed.append(row)
    return changed


def without(pattern: re.Pattern[str], value: Any) -> Any:
    if isinstance(value, dict):
        return {name: without(pattern, inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [without(pattern, inner) for inner in value]
    return pattern.sub(GONE, value) if isinstance(value, str) else value
