"""The review page: records that wait, doubtful pairs, conflicts and doubtful values."""

from collections import defaultdict
from datetime import UTC, datetime

from fastapi import APIRouter, Response

from glaneur.monitor.workload import total_workload
from glaneur.operations.approval import today
from glaneur.operations.review import changed_values, is_past, questions
from glaneur.store.datasets import publication_waits
from glaneur.store.screening import waiting_records
from glaneur.web.context import CurrentContext, Words
from glaneur.web.item_search import dataset_named, items_by_id, summary_of
from glaneur.web.pairs import doubtful_pairs

router = APIRouter()

LOOKED_AT = 100
SHOWN = 10
MOST_WAITING = 500
# A correction is published a moment after it is made, and its question must not linger until then.
JUST_CORRECTED = """
    select item_id::text, field from decisions
    where kind = 'correct' and undone_at is null and decided_at > now() - interval '5 minutes'
"""


@router.get("/review")
def review(context: CurrentContext, name: Words = "") -> Response:
    counts = total_workload(context.db, context.settings).waiting
    in_use = sorted(
        {*counts, *(row["name"] for row in context.rows("select name from datasets where edition > 0"))}
    )
    dataset, now = dataset_named(name or next(iter(in_use), "events"), context.settings), datetime.now(UTC)
    records = waiting_records(context.db, dataset.name, today(context.settings), MOST_WAITING)
    pages = defaultdict(list)
    for record in records:
        pages[record.document_id].append(record)
    # Each query stops after a few rows of an index, which the planner does not expect of so many joins.
    context.db.execute("set enable_hashjoin = off; set enable_mergejoin = off")
    asked = list(questions(context.db, dataset, past=False, most=LOOKED_AT))
    parted = [
        {"id": one.id, "other": one.details["other"], "reasons": {}} for one in asked if one.kind == "parted"
    ]
    alike = doubtful_pairs(context.db, dataset.name)
    pairs = {
        tuple(sorted((str(pair["id"]), str(pair["other"])))): pair["reasons"]
        for pair in parted + (alike or [])
    }
    items = items_by_id(context.db, [*(one.id for one in asked), *(one for pair in pairs for one in pair)])
    live = {key for key, item in items.items() if not is_past(dataset, item["fields"], now)}
    settled = (
        {(row["item_id"], row["field"]) for row in context.rows(JUST_CORRECTED)}
        if publication_waits(context.db)
        else set()
    )

    def soonest(key: str) -> list[str]:
        return [str(items[key]["fields"].get(field)) for field in dataset.order]

    waiting = sorted(
        (one for one in asked if one.id in items and (one.id, one.field) not in settled),
        key=lambda one: soonest(one.id),
    )
    return context.page(
        "review",
        dataset=dataset,
        summary=summary_of(dataset),
        in_use=in_use,
        items=items,
        pages=list(pages.values())[:SHOWN],
        waiting=counts.get(dataset.name, 0),
        changed_values=changed_values,
        pairs=sorted(
            (pair for pair in pairs.items() if live >= set(pair[0])), key=lambda pair: soonest(pair[0][0])
        ),
        conflicts=[one for one in waiting if one.kind in ("disagreement", "source_changed")],
        flags=[one for one in waiting if one.kind in ("flag", "refused")],
        most=SHOWN,
        publishing=alike is None or publication_waits(context.db),
    )
