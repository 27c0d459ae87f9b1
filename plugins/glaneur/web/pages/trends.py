"""Reads the figures of a site's charts."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from glaneur.store.database import Db
from glaneur.web.charts import bars, column_width, round_up, version_marks

RUNS = """
    select id, started_at, connector_version, coalesce((counters ->> 'listed')::int, 0) as listed,
        case when verdict = 'held' then 'held' else status end as outcome,
        extract(epoch from finished_at - started_at)::float as seconds
    from runs where site = %s and kind = 'collect' and finished_at is not null order by id desc limit %s
"""
FIELDS = """
    select field, array_agg(run_id) as runs, array_agg(filled::float / documents) as shares
    from run_fields where run_id = any(%s) and documents > 0 group by field having max(filled) > 0
"""


def trends(db: Db, site: str, last: int, order: Sequence[str]) -> dict[str, Any] | None:
    """Return the charts of the last runs. Fields that have fallen come first, then the rest in `order`."""
    runs = db.execute(RUNS, (site, last)).fetchall()[::-1]
    if not runs:
        return None
    outcomes, ids = [run["outcome"] for run in runs], [run["id"] for run in runs]
    longest = max(run["seconds"] for run in runs)
    places = {name: place for place, name in enumerate(order)}
    fields = []
    for row in db.execute(FIELDS, (ids,)):
        by_run = defaultdict(lambda: None, zip(row["runs"], row["shares"], strict=True))
        shares = [by_run[number] for number in ids]
        known = [share for share in shares if share is not None]
        summary = {"name": row["field"], "last": known[-1], "least": min(known), "most": max(known)}
        fields.append(
            summary
            | {"fallen": known[-1] < max(known) / 2, "bars": bars(shares, ["share"] * len(shares), top=1)}
        )
    return {
        "runs": runs,
        "end": len(runs) * column_width(len(runs)),
        "marks": version_marks([run["connector_version"] for run in runs]),
        "volume": bars([run["listed"] for run in runs], outcomes),
        "duration": bars(
            [run["seconds"] for run in runs], outcomes, 60 * round_up(longest / 60) if longest > 100 else None
        ),
        "fields": sorted(
            fields, key=lambda field: (not field["fallen"], places.get(field["name"], len(order)))
        ),
    }
