"""What one system has that the other lacks, and where they differ."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from glaneur.datasets.comparison import Aspect, Comparison
from glaneur.extract.reading import Fields
from glaneur.operations.compare import pages
from glaneur.operations.compare.pairing import Pairing
from glaneur.operations.compare.rows import Row
from glaneur.store.database import Db
from glaneur.store.masking import mask

OUTCOMES = ("same", "different", "only_glaneur", "only_file", "neither")
BACKING = {(True, True): "both", (True, False): "glaneur", (False, True): "file", (False, False): "neither"}


def outcome(aspect: Aspect, item: Fields, row: Fields) -> str:
    ours, theirs = aspect.shown(item) is not None, aspect.shown(row) is not None
    if ours and theirs:
        return "same" if aspect.agree(item, row) else "different"
    return "only_glaneur" if ours else "only_file" if theirs else "neither"


def findings(
    db: Db, rows: Sequence[Row], items: Sequence[Fields], pairing: Pairing, how: Comparison
) -> dict[str, Any]:
    def brief(fields: Fields) -> dict[str, Any]:
        return {aspect.name: aspect.shown(fields) for aspect in how.aspects[:4]}

    def of_row(row: Row) -> dict[str, Any]:
        return {
            "line": row.line,
            "external_id": row.id,
            **brief(row.fields),
            "url": row.url and mask(row.url),
        }

    counts = {aspect.name: Counter(dict.fromkeys(OUTCOMES, 0)) for aspect in how.aspects}
    matches = []
    for one in pairing.pairs:
        row, item = rows[one.row], items[one.item]
        outcomes = [(aspect, outcome(aspect, item, row.fields)) for aspect in how.aspects]
        for aspect, result in outcomes:
            counts[aspect.name][result] += 1
        unlike = [aspect for aspect, result in outcomes if result not in ("same", "neither")]
        kept = pages.pages_of(db, item["id"]) if unlike else []
        differences = [_difference(aspect, item, row.fields, kept) for aspect in unlike]
        matches.append(of_row(row) | {"id": item["id"], "sure": one.sure, "differences": differences})

    found_rows = {one.row for one in (*pairing.pairs, *pairing.repeats)}
    found_items = {one.item for one in pairing.pairs}
    lacking = [row for at, row in enumerate(rows) if at not in found_rows]
    fates = pages.fates(db, (row.url for row in lacking if row.url))
    only_file = [of_row(row) | {"why": fates.get(row.url or "", "It names no page.")} for row in lacking]
    only_glaneur = [
        {"id": item["id"], **brief(item), "sources": item["sources"]}
        for at, item in enumerate(items)
        if at not in found_items
    ]
    repeats = [of_row(rows[one.row]) | {"id": items[one.item]["id"]} for one in pairing.repeats]
    return {
        "counts": {
            "file": len(rows),
            "glaneur": len(items),
            "matched": len(matches),
            "doubtful": sum(not one.sure for one in pairing.pairs),
            "repeats": len(repeats),
            "only_file": len(only_file),
            "only_glaneur": len(only_glaneur),
        },
        "fields": counts,
        "matches": matches,
        "repeats": repeats,
        "only_file": only_file,
        "only_glaneur": only_glaneur,
    }


def _difference(aspect: Aspect, item: Fields, row: Fields, kept: Sequence[pages.KeptPage]) -> dict[str, Any]:
    ours, theirs = pages.passage(aspect, item, kept), pages.passage(aspect, row, kept)
    return {
        "field": aspect.name,
        "glaneur": aspect.shown(item),
        "file": aspect.shown(row),
        "page_states": BACKING[bool(ours), bool(theirs)],
        "passages": {"glaneur": ours, "file": theirs},
    }
