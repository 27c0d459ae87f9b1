"""Reads the other system's export as an import would, and keeps nothing of it."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime

from glaneur.datasets.importing import Problem
from glaneur.errors import CaptureError
from glaneur.extract.model import Model
from glaneur.extract.reading import Context, Fields
from glaneur.messages import quote
from glaneur.operations.imports import Import


@dataclass(frozen=True)
class Row:
    """One record of the file. A line that states several sittings gives several."""

    line: int | str
    id: str | None
    url: str | None
    fields: Fields


def read_rows(work: Import, model: Model) -> tuple[list[Row], list[Problem]]:
    context, contents = Context(datetime.now(UTC), work.timezone), work.contents
    rows, problems = [], list(contents.problems)
    for entries in contents.entries.values():
        for entry in entries:
            line, own_id = contents.origins[entry.locator]
            if entry.locator in contents.withheld:
                continue
            format = work.dataset.formats[entry.format]
            raw = replace(work.raw, content_type=contents.content_type, locator=entry.locator)
            try:
                reading = format.read(format.capture(raw), context, model)
            except CaptureError as error:
                problems.append(Problem(line, error.message))
                continue
            if not reading.records:
                problems.append(Problem(line, quote(reading.discarded or "It gives no record.")))
            url = entry.url if entry.url != work.raw.url else None
            rows += [Row(line, own_id or None, url, record.fields) for record in reading.records]
    placed = [
        replace(row, line=contents.where(int(row.line))) for row in sorted(rows, key=lambda row: row.line)
    ]
    return placed, sorted(problems, key=lambda problem: problem.line)
