"""Keeps the other system's ids on the items that surely match."""

from collections.abc import Sequence

from glaneur.extract.reading import Fields
from glaneur.operations.compare.pairing import Pairing
from glaneur.operations.compare.rows import Row
from glaneur.store.database import Db
from glaneur.store.decisions import add_decision


def ids_to_adopt(rows: Sequence[Row], items: Sequence[Fields], pairing: Pairing) -> dict[str, str]:
    """By item. No id goes to two items, which would overwrite each other, and no item changes its own."""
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
        db.execute("lock table external_ids in exclusive mode")
        held = db.execute(
            "select external_id from external_ids join decisions on id = decision_id "
            "where dataset = %s and undone_at is null",
            (dataset,),
        )
        taken = {row["external_id"] for row in held}
        free = {item: one for item, one in ids.items() if one not in taken}
        if not free:
            return None, 0
        decision = add_decision(db, dataset, "adopt", f"{len(free)} ids from {source}")
        db.execute(
            "insert into external_ids select %s, * from unnest(%s::uuid[], %s::text[])",
            (decision, list(free), list(free.values())),
        )
    return decision, len(free)
