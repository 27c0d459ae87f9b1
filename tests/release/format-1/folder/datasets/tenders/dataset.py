from datetime import date
from pathlib import Path

from pydantic import BaseModel

from glaneur.capture.json_entry import capture_json
from glaneur.datasets.definition import Dataset, Format
from glaneur.extract.quotes import Stated, record
from glaneur.extract.reading import Reading

HERE = Path(__file__).parent


class Tender(BaseModel):
    reference: str
    buyer: str | None = None
    deadline: date | None = None


def read(capture, context, model):
    entry = capture.structured[0]
    stated = {name: Stated(value, str(value), "structured") for name, value in entry.items()}
    return Reading((record(dict.fromkeys(Tender.model_fields), stated),))


DATASET = Dataset(
    name="tenders",
    schema=Tender,
    formats={"json": Format(capture_json, read, versions={"reader": 1})},
    part=lambda tender: tender["reference"],
    suite=HERE / "suite.json",
    models=HERE / "models",
    order=("deadline", "reference"),
)
