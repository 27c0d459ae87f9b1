"""What a person should look at among a dataset's items."""

from collections.abc import Iterator
from datetime import UTC, datetime
from operator import itemgetter
from typing import Any, NamedTuple

from glaneur.datasets.definition import Dataset
from glaneur.extract.reading import Fields
from glaneur.store.database import Db
from glaneur.store.outbox import refused_messages

# Each query gives first what is least likely to be over, by an index, so that a limit makes it quick.
DISAGREEMENTS = """
    select id, fields, key as field, value as claims
    from catalogue join published_items on id = item_id join items using (id),
        jsonb_each(nullif(fields -> 'disagreements', 'null'))
    where catalogue.dataset = %s and disputed and items.stated and not overridden ? key
    order by moment desc
"""
OVERTAKEN_CORRECTIONS = """
    select id, fields, field, value, was, overridden -> field as now
    from published_items join items using (id) join current_corrections on item_id = id
    where items.dataset = %s and items.stated and overridden -> field not in (was, value)
    order by published_at desc
"""
PARTINGS = """
    select shown.id, shown.fields, other.id as other
    from published_items as shown join items using (id)
    join published_items as other on other.id = parted_from
    where shown.dataset = %s and parted_from is not null and shown.stated and other.stated
    order by shown.published_at desc
"""
# A flag begins with its field. It is moot once a person or another site has given that field its value.
FLAGS = """
    select shown.id, shown.fields, doubted as field, flag
    from records join (select id as reading_id, document_id from readings) as readings using (reading_id)
    join item_records using (document_id, part, reading_id)
    join (published_items as shown join items using (id)) on shown.id = item_id
    join documents on documents.id = document_id,
        jsonb_array_elements_text(flags) as flag, split_part(flag, ':', 1) as doubted
    where shown.dataset = %s and shown.stated and flags <> '[]' and not overridden ? doubted
        and coalesce(shown.fields -> 'field_sources' ->> doubted, site) = site
    order by records.reading_id desc
"""
# Doubts that only the dbt models can see are in the item's own `flags`.
ITEM_FLAGS = """
    select id, fields, doubted as field, flag
    from catalogue join published_items on id = item_id join items using (id),
        jsonb_array_elements_text(nullif(fields -> 'flags', 'null')) as flag,
        split_part(flag, ':', 1) as doubted
    where catalogue.dataset = %s and flagged and items.stated and not overridden ? doubted
    order by moment desc
"""
KINDS = (
    ("disagreement", DISAGREEMENTS),
    ("source_changed", OVERTAKEN_CORRECTIONS),
    ("parted", PARTINGS),
    ("flag", FLAGS),
    ("flag", ITEM_FLAGS),
)


class Question(NamedTuple):
    kind: str
    id: str
    item: str
    field: str | None
    details: dict[str, Any]


def is_past(dataset: Dataset, fields: Fields, now: datetime) -> bool:
    """Return whether an item is past, which it is once its dataset would no longer withdraw it."""
    return dataset.retire(fields, now) == fields


def questions(db: Db, dataset: Dataset, past: bool, most: int | None = None) -> Iterator[Question]:
    """Look at no more than `most` of each kind."""
    now = datetime.now(UTC)
    for kind, query in KINDS:
        rows = db.execute(f"{query} limit %s", (dataset.name, most))
        distinct = {(row["id"], row.get("field"), row.get("flag")): row for row in rows}
        for row in sorted(distinct.values(), key=itemgetter("id")):
            fields = row.pop("fields")
            if past or not is_past(dataset, fields, now):
                label = " ".join(str(fields[name]) for name in dataset.order if fields.get(name))
                yield Question(kind, str(row.pop("id")), label, row.pop("field", None), row)
    for row in refused_messages(db, dataset.name):
        yield Question("refused", row.pop("key"), "", None, row)
