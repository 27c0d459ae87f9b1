"""Tells from a table's order that its last dates, which have no year, are still to come."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, date, datetime, time
from typing import Any

from glaneur.datasets.events.formats import rows
from glaneur.datasets.importing import Conventions
from glaneur.errors import CaptureError
from glaneur.extract.reading import Context
from glaneur.extract.years import USUAL_NOTICE

ROWS_ABOVE = 5


def later_contexts(
    by_line: Mapping[int, Mapping[str, Any]], context: Context, conventions: Conventions
) -> dict[int, Context]:
    """Return the context in which to read each last row that the clock alone would put in the past.

    In February, "11 décembre" is two months ago, but not below "13 mars" and "19 juin".
    """

    def day_of(line: int, context: Context) -> date | None:
        try:
            sittings, _flags = rows.dates_of(by_line[line], context, conventions)
        except CaptureError:
            return None
        return date.fromisoformat(sittings[0]["start_date"].value)

    past: list[int] = []
    above: list[date] = []
    for line in reversed(list(by_line)):
        if not (day := day_of(line, context)):
            continue
        if not above and day < context.fetched_at.date():
            past.append(line)
        elif not past or len(above) == ROWS_ABOVE:
            break
        elif day not in above[:1]:
            above.insert(0, day)
    if len(above) < 2:
        return {}
    later = replace(context, fetched_at=datetime.combine(above[-1], time(12), UTC))
    below = [day_of(line, later) or date.min for line in reversed(past)]
    in_order = above + below == sorted(above + below) and below[0] - above[-1] <= USUAL_NOTICE
    return dict.fromkeys(past, later) if in_order else {}
