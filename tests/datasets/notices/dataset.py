"""Public notices from a JSON feed: a user's own dataset, with nothing of events in it."""

from datetime import timedelta
from pathlib import Path

from pydantic import BaseModel

from glaneur.capture.json_entry import capture_json
from glaneur.datasets.definition import Dataset, Format
from glaneur.extract.reading import Reading, Record

HERE = Path(__file__).parent


class Notice(BaseModel):
    reference: str | None = None
    subject: str | None = None
    scan: str | None = None


def read(capture, context, model):
    entry = capture.structured[0]
    lines = entry.get("lines", [entry])
    if entry.get("draft"):
        return Reading(discarded="It is a draft.")
    records = []
    for line in lines:
        fields = {name: line[name] for name in Notice.model_fields if name in line}
        evidence = {name: {"from": "structured", "quote": value} for name, value in fields.items()}
        records.append(Record(fields, evidence, tuple(line.get("flags", ())), line.get("doubtful", False)))
    return Reading(tuple(records))


DATASET = Dataset(
    name="notices",
    schema=Notice,
    formats={"json": Format(capture_json, read, {"reader": 1})},
    part=lambda notice: str(notice["reference"]),
    suite=HERE / "suite.json",
    models=HERE / "models",
    order=("reference",),
    image_fields=("scan",),
    revisit=lambda notices, fetched_at: fetched_at + timedelta(days=7),
    retire=lambda notice, now: {**notice, "subject": "(taken down)"},
)
