"""Keeps the other system's ids on the items that surely match."""

from collections.abc import Sequence

from glaneur.extract.reading import Fields
from glaneur.operations.compare.pairing import Pairing
from glaneur.operations.compare.rows import Row
from glaneur.store.database import Db
from glaneur.store.decisions import add_decision, add_external_ids, free_external_ids


def ids_to_adopt(rows: Sequence[Row], items: Sequence[Fields], pairing: Pairing) -> dict[str, str]:
    """Return the other system's ids by item. No id goes to two items, and no item changes its own."""
    taken, chosen = {item["external_id"] for item in items}, {}
    for one in sorted(pairing.pairs, key=lambda one: one.item):
        wanted, item = rows[one.row].id, items[one.item]
        if one.sure and wanted and wanted not in taken and not item["external_id"]:
            chosen[item["id"]] = wanted
            taken.add(wanted)
    return chosen


def adopt(db: Db, dataset: str, ids: dict[str, str], source: str) -> tuple[int | None, int]:
    """Return the decision's number, if anything was adopted, and how many ids were."""
    with db.transaction():
        if not (free := free_external_ids(db, dataset, ids)):
            return None, 0
        decision = add_decision(db, dataset, "adopt", f"{len(free)} ids from {source}")
        add_external_ids(db, decision, free)
    return decision, len(free)
