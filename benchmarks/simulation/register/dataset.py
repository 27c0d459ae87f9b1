"""A dataset with no dates to come, like a regulator's filings. The simulation copies it into its folder."""

from datetime import date
from pathlib import Path

from pydantic import BaseModel

from glaneur.capture.content import Capture
from glaneur.capture.json_entry import capture_json
from glaneur.datasets.definition import Dataset, Format
from glaneur.extract.reading import Reading, Record


class Deal(BaseModel):
    title: str
    day: date
    price: float | None = None


def read(capture: Capture, *_: object) -> Reading:
    entry = capture.structured[0]
    fields = {"title": entry["title"], "day": entry["start_date"][:10], "price": entry.get("price")}
    return Reading((Record(fields, {}),))


DATASET = Dataset(
    name="register",
    schema=Deal,
    formats={"deal": Format(capture_json, read, {"reader": 1})},
    part=lambda deal: "deal",
    suite=Path(__file__).with_name("suite.json"),
)
