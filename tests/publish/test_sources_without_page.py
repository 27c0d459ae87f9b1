"""An entry of a feed may have no public page, and its source then has no url."""

import csv
import io
import json
from datetime import UTC, datetime

import icalendar
import pytest

from glaneur.datasets.events import DATASET
from glaneur.datasets.events.schema import DEFAULTS
from glaneur.publish.export import Item, write_csv

WITHOUT_PAGE = {"site": "calendar", "key": "1", "url": None}
WITH_PAGE = {"site": "hall", "key": "2", "url": "https://hall.example/2"}


def event(sources):
    fields = {"title": "Ball", "start_date": "2027-03-05", "field_sources": {"title": "calendar"}}
    item = Item({"id": "one", **DEFAULTS, **fields, "sources": sources})
    item.version, item.published_at = 1, datetime(2027, 1, 1, tzinfo=UTC)
    return item


def written(write, sources, *arguments):
    out = io.StringIO()
    write([event(sources)], out, *arguments)
    return out.getvalue()


@pytest.mark.parametrize(
    ("sources", "page"), [([WITHOUT_PAGE], None), ([WITHOUT_PAGE, WITH_PAGE], WITH_PAGE["url"])]
)
def test_an_event_links_to_a_source_that_has_a_page_or_to_none(sources, page):
    (component,) = icalendar.Calendar.from_ical(written(DATASET.exporters["ics"], sources)).walk("VEVENT")
    (thing,) = json.loads(written(DATASET.exporters["jsonld"], sources))["@graph"]
    assert (component.get("URL"), thing.get("url")) == (page, page)


def test_csv_keeps_the_null():
    (row,) = csv.DictReader(io.StringIO(written(write_csv, [WITHOUT_PAGE], ["id", "sources"])))
    assert json.loads(row["sources"]) == [WITHOUT_PAGE]
