"""One comparison, from the file's rows to the findings."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from glaneur.authoring.trial import no_model
from glaneur.datasets.definition import Dataset
from glaneur.datasets.importing import Conventions
from glaneur.errors import InputError
from glaneur.extract.model import Model
from glaneur.operations.compare.adopt import adopt, ids_to_adopt
from glaneur.operations.compare.findings import findings
from glaneur.operations.compare.pairing import pair
from glaneur.operations.compare.rows import read_rows
from glaneur.operations.imports import open_file
from glaneur.publish.export import Item
from glaneur.publish.selection import items_of
from glaneur.store.workspace import Workspace

# Exports often give times in UTC, and items give them as they are in the place.
USUAL_ZONE = """
    select fields ->> 'timezone' as zone from published_items
    where dataset = %s and fields ->> 'timezone' is not null group by 1 order by count(*) desc, 1 limit 1
"""


def compare_file(
    workspace: Workspace,
    file: Path,
    dataset: Dataset,
    timezone: str | None,
    conventions: Conventions,
    *,
    keeps_row: Callable[[Item], bool],
    keeps_item: Callable[[Item], bool],
    adopting: bool,
) -> dict[str, Any]:
    how = dataset.comparison()
    if how is None:
        raise InputError(f"The {dataset.name} dataset does not say how to compare its items.")
    if timezone is None:
        with workspace.database() as db:
            usual = db.execute(USUAL_ZONE, (dataset.name,)).fetchone()
        timezone = usual["zone"] if usual else None
    work, name = open_file(file, dataset, timezone, conventions), file.name
    rows, problems = read_rows(work, Model(no_model))
    if adopting and not any(row.id for row in rows):
        raise InputError(f"{name} has no ids to adopt. Name their column id, or give each event a UID.")
    rows = [row for row in rows if keeps_row(Item(row.fields))]
    with workspace.database() as db:
        needed = {field for aspect in how.aspects for field in aspect.fields} | {
            "id",
            "external_id",
            "sources",
        }
        items = [
            {field: item[field] for field in needed} for item in items_of(db, dataset) if keeps_item(item)
        ]
        pairing = pair(rows, items, how)
        found = findings(db, rows, items, pairing, how)
        decision, adopted = (
            adopt(db, dataset.name, ids_to_adopt(rows, items, pairing), name) if adopting else (None, 0)
        )
    return {
        "file": name,
        "dataset": dataset.name,
        "names": [aspect.name for aspect in how.aspects],
        **found,
        "problems": [
            {"line": work.contents.where(one.line), "message": str(one.message)} for one in problems
        ],
        "notes": work.contents.notes,
        "adopted": adopted,
        "decision": decision,
    }
