"""Streams the published items, and writes them in the formats that every dataset has."""

import csv
import json
from collections.abc import Generator, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, TextIO

from psycopg import sql

from glaneur.store.database import Db
from glaneur.store.exact import exactly
from glaneur.store.masking import mask

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
HISTORY_COLUMNS = ("version", "known_at")
# What a person has hidden is hidden from the past too. The last version of a merged item is its redirect.
VERSIONS = """(
    select dataset, id, versions.* from items join item_versions as versions on item_id = id
    where hidden_by is null and published_at <= {as_of}
        and (merged_into is null or versions.version < items.version)
        and ({history} or not exists (
            select from item_versions as later
            where later.item_id = id and later.version > versions.version and later.published_at <= {as_of}
        ))
) as known"""


class Item(dict[str, Any]):
    """What is exported of an item. The attributes are for the formats that must say how recent it is."""

    version = 1
    published_at = datetime.fromtimestamp(0, UTC)


def shaped(
    id: str, fields: Mapping[str, Any], sources: Iterable[Mapping[str, str]], columns: Sequence[str] = ()
) -> Item:
    """Put the id first, then `columns`, any other field, and the sources. `flags` is always a list."""
    masked = [
        {name: source[name] and mask(source[name]) for name in ("site", "key", "url")} for source in sources
    ]
    flags = [] if fields.get("flags") is None else fields["flags"]
    return Item({**dict.fromkeys(("id", *columns)), **fields, "id": id, "flags": flags, "sources": masked})


def published_items(
    db: Db,
    dataset: str,
    columns: Sequence[str],
    order: Sequence[str],
    as_of: datetime | None = None,
    history: bool = False,
) -> Generator[Item, None, None]:
    """Yield the items: as published at `as_of` if it is given, or with `history` each version in turn."""
    keys = [sql.SQL("nullif(fields -> {}, 'null')").format(name) for name in order]
    versions = sql.SQL(VERSIONS).format(as_of=as_of or "infinity", history=history)
    query = sql.SQL(
        "select id::text, version, published_at, fields, sources from {} where dataset = {} order by {}"
    ).format(
        versions if as_of or history else sql.Identifier("published_items"),
        dataset,
        sql.SQL(", ").join([*([] if history else keys), sql.SQL("id, version")]),
    )
    with db.transaction(), exactly(db.cursor("export")) as cursor:
        cursor.itersize = 1000
        for row in cursor.execute(query):
            fields = row["fields"]
            if history:
                fields |= {
                    "version": row["version"],
                    "known_at": row["published_at"].astimezone(UTC).isoformat(),
                }
            item = shaped(row["id"], fields, row["sources"], columns)
            item.version, item.published_at = row["version"], row["published_at"]
            yield item


def write_jsonl(items: Iterable[Item], out: TextIO) -> None:
    for item in items:
        out.write(json.dumps(item, ensure_ascii=False) + "\n")


def write_csv(items: Iterable[Item], out: TextIO, columns: Sequence[str]) -> None:
    # Without this mark, Excel takes UTF-8 for a legacy encoding and garbles the accents.
    out.write("\ufeff")
    writer = csv.writer(out)
    header = ("id", *columns, "sources")
    writer.writerow(header)
    writer.writerows([cell(item[name]) for name in header] for item in items)


def cell(value: object) -> object:
    if isinstance(value, str):
        return (
            f"'{value}"
            if value.startswith(FORMULA_STARTS) or value.lstrip().startswith(FORMULA_STARTS)
            else value
        )
    return json.dumps(value, ensure_ascii=False) if isinstance(value, bool | list | dict) else value
