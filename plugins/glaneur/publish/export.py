"""Streams the published items, and writes them in the formats that every dataset has."""

import csv
import json
from collections.abc import Generator, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, TextIO

from psycopg import sql

from glaneur.store.database import Db
from glaneur.store.masking import mask

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


class Item(dict[str, Any]):
    """What is exported of an item. The attributes are for the formats that must say how recent it is."""

    version = 1
    published_at = datetime.fromtimestamp(0, UTC)


def shaped(
    id: str, fields: Mapping[str, Any], sources: Iterable[Mapping[str, str]], columns: Sequence[str] = ()
) -> Item:
    """Put the id first, then `columns`, any other field, and the sources."""
    masked = [{name: mask(source[name]) for name in ("site", "key", "url")} for source in sources]
    return Item({**dict.fromkeys(("id", *columns)), **fields, "id": id, "sources": masked})


def published_items(
    db: Db, dataset: str, columns: Sequence[str], order: Sequence[str]
) -> Generator[Item, None, None]:
    keys = [sql.SQL("nullif(fields -> {}, 'null')").format(name) for name in order]
    query = sql.SQL(
        "select id::text, version, published_at, fields, sources from published_items "
        "where dataset = {} order by {}"
    ).format(dataset, sql.SQL(", ").join([*keys, sql.Identifier("id")]))
    with db.transaction(), db.cursor("export") as cursor:
        cursor.itersize = 1000
        for row in cursor.execute(query):
            item = shaped(row["id"], row["fields"], row["sources"], columns)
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
