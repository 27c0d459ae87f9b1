"""Finds published items by date and by word, for the pages and for the API."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from fastapi import HTTPException
from psycopg.rows import DictRow
from psycopg.types.json import Jsonb

from glaneur.datasets import dataset_names, load_dataset
from glaneur.datasets.definition import Dataset
from glaneur.messages import Message
from glaneur.settings import Settings
from glaneur.store.database import Db, one
from glaneur.store.exact import exactly

FEW_MATCHES = 3000
PREFIXES = "select string_agg(quote_literal(lexeme) || ':*', ' & ') as query from unnest(search_words(%s))"
POSTERS = """
    select distinct on (images.url) images.url, sha256 from images join fetches on fetches.id = fetch_id
    where images.url = any(%s)
"""


def dataset_named(name: str, settings: Settings) -> Dataset:
    if name not in dataset_names(settings):
        raise HTTPException(404, Message("no_such_dataset", "There is no dataset named {name!r}.", name=name))
    return load_dataset(name, settings)


def field_order(name: str | None, settings: Settings) -> list[str]:
    """Return a dataset's fields in order, or none if it has been removed since the run."""
    return (
        list(load_dataset(name, settings).schema.model_fields)
        if name and name in dataset_names(settings)
        else []
    )


def find_items(
    db: Db,
    dataset: str,
    words: str,
    conditions: Sequence[str],
    order: str,
    most: int,
    holding: object = None,
    **params: object,
) -> list[DictRow]:
    """Return the items in which each of `words` starts a word.

    `conditions` and `order` are SQL on the search table, `catalogue`.
    """
    where = " and ".join(("dataset = %(dataset)s", *conditions))
    params |= {"dataset": dataset, "most": most, "holding": Jsonb(holding or {})}
    with db.transaction():
        # The planner cannot tell a rare prefix from a common one, and each needs its own plan.
        db.execute("set local enable_seqscan = off")
        if query := one(db, PREFIXES, (words,))["query"]:
            params["query"], matching = query, f"{where} and words @@ %(query)s::tsquery"
            db.execute("set local enable_indexscan = off")
            first = f"select array(select item_id from catalogue where {matching} limit {FEW_MATCHES}) as ids"
            params["ids"] = ids = one(db, first, params)["ids"]
            db.execute("set local enable_indexscan = on")
            where = "item_id = any(%(ids)s)" if len(ids) < FEW_MATCHES else matching
        db.execute("set local enable_bitmapscan = off")
        cursor = exactly(db.cursor())
        return cursor.execute(
            f"""
            select id, moment, shown.version, published_at, fields, sources
            from (select item_id, moment from catalogue where {where} order by {order} offset 0) as found,
                lateral (select * from published_items where id = item_id offset 0) as shown
            where fields @> %(holding)s order by {order} limit %(most)s
            """,
            params,
        ).fetchall()


def items_by_id(db: Db, ids: Sequence[UUID | str]) -> dict[str, DictRow]:
    query = "select id::text, fields, sources from published_items where id = any(%s::uuid[])"
    return {row["id"]: row for row in exactly(db.cursor()).execute(query, (list(map(str, ids)),))}


def add_posters(db: Db, dataset: Dataset, items: Sequence[dict[str, Any]]) -> None:
    """Give each item the blob of its kept picture. A page never loads one from the site itself."""
    urls = [next(filter(None, map(item["fields"].get, dataset.image_fields)), None) for item in items]
    kept = {row["url"]: row["sha256"] for row in db.execute(POSTERS, (list(filter(None, urls)),))}
    for item, url in zip(items, urls, strict=True):
        item["poster"] = kept.get(url)


def summary_of(dataset: Dataset) -> tuple[str, ...]:
    return dataset.summary or tuple(dataset.schema.model_fields)[:4]
