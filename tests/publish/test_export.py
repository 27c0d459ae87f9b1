import csv
import io
import json

from hypothesis import given
from hypothesis import strategies as st

from glaneur.publish.export import write_csv


def through_csv(**fields):
    out = io.StringIO(newline="")
    write_csv([{"id": "1", **fields, "sources": [{"site": "é"}]}], out, list(fields))
    (row,) = csv.DictReader(io.StringIO(out.getvalue().encode().decode("utf-8-sig"), newline=""))
    return row


def test_csv_keeps_accents_numbers_and_sources():
    row = through_csv(title="Fête", longitude=-1.5, free=False, venue=None)
    assert json.loads(row.pop("sources")) == [{"site": "é"}]
    assert row == {"id": "1", "title": "Fête", "longitude": "-1.5", "free": "false", "venue": ""}


@given(st.text(st.sampled_from('=+-@ \t\r\n",;aé1')))
def test_text_survives_csv_and_never_starts_a_formula(text):
    cell = through_csv(title=text)["title"]
    assert cell in (text, f"'{text}")
    assert not cell.lstrip().startswith(("=", "+", "-", "@"))
