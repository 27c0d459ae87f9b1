"""What a person should look at among a dataset's items."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

from glaneur.datasets.definition import Dataset
from glaneur.store.database import Db
from glaneur.store.outbox import refused_messages

DISAGREEMENTS = """
    select id, fields, key as field, value as claims
    from published_items join items using (id), jsonb_each(nullif(fields -> 'disagreements', 'null'))
    where items.dataset = %s and items.stated and not overridden ? key
"""
OVERTAKEN_CORRECTIONS = """
    select id, fields, field, value, was, overridden -> field as now
    from published_items join items using (id) join current_corrections on item_id = id
    where items.dataset = %s and items.stated and overridden -> field not in (was, value)
"""
PARTINGS = """
    select shown.id, shown.fields, other.id as other
    from published_items as shown join items using (id)
    join published_items as other on other.id = parted_from
    where shown.dataset = %s and shown.stated and other.stated
"""
# A flag begins with its field. It is moot once a person or another site has given that field its value.
FLAGS = """
    select distinct shown.id, shown.fields, doubted as field, flag
    from published_items as shown join items using (id)
    join item_records on item_id = shown.id
    join records using (reading_id, part)
    join documents on documents.id = document_id,
        jsonb_array_elements_text(flags) as flag, split_part(flag, ':', 1) as doubted
    where shown.dataset = %s and shown.stated and flags <> '[]' and not overridden ? doubted
        and coalesce(shown.fields -> 'field_sources' ->> doubted, site) = site
"""


class Question(NamedTuple):
    kind: str
    id: str
    item: str
    field: str | None
    details: dict[str, Any]


def questions(db: Db, dataset: Dataset, past: bool) -> Iterator[Question]:
    """An item is past once its dataset would no longer withdraw it."""
    now = datetime.now(UTC)
    kinds = {
        "disagreement": DISAGREEMENTS,
        "source_changed": OVERTAKEN_CORRECTIONS,
        "parted": PARTINGS,
        "flag": FLAGS,
    }
    for kind, query in kinds.items():
        for row in db.execute(f"{query} order by 1", (dataset.name,)).fetchall():
            fields = row.pop("fields")
            if past or dataset.retire(fields, now) != fields:
                label = " ".join(str(fields[name]) for name in dataset.order if fields.get(name))
                yield Question(kind, str(row.pop("id")), label, row.pop("field", None), row)
    for row in refused_messages(db, dataset.name):
        yield Question("refused", row.pop("key"), "", None, row)
