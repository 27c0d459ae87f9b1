import subprocess
import sys
from datetime import timedelta

import pytest

from glaneur.datasets.events import DATASET
from glaneur.datasets.events.lifecycle import lasting
from tests.events.pages import NOW


def test_sittings_of_one_day_are_different_parts():
    parts = {DATASET.part({"start_date": "2027-03-06", "start_time": at}) for at in (None, "15:00", "20:30")}
    assert len(parts) == 3


@pytest.mark.parametrize(
    ("days", "wait"),
    [
        ([], None),
        (["2027-01-09"], 20),
        (["2027-01-02"], 96),
        (["2026-06-01"], 140),
        (["2020-01-01"], 720),
        (["2027-01-11"], 20),
        (["2027-01-18"], 20),
        (["2027-01-09", "2027-01-20"], 68),
        (["2028-01-01"], 140),
    ],
)
def test_the_nearer_its_day_the_sooner_a_page_is_looked_at_again(days, wait):
    assert DATASET.revisit([{"start_date": day} for day in days], NOW) == (
        wait and NOW + timedelta(hours=wait)
    )


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"start_date": "2027-01-10"}, "withdrawn"),
        ({"start_date": "2027-01-01", "end_date": "2027-02-01"}, "withdrawn"),
        ({"start_date": "2027-01-09"}, "scheduled"),
        ({"start_date": "2027-01-09", "start_time": "20:00", "timezone": "America/Los_Angeles"}, "withdrawn"),
    ],
)
def test_only_an_event_still_to_come_is_withdrawn(fields, status):
    assert DATASET.retire(fields | {"status": "scheduled"}, NOW)["status"] == status


@pytest.mark.parametrize(
    ("notice", "event", "published", "stands"),
    [
        ("cancelled", {}, "scheduled", True),
        ("cancelled", {"start_date": "2027-03-12"}, "cancelled", True),
        ("cancelled", {"start_date": "2027-03-12"}, "scheduled", False),
        ("cancelled", {"end_date": "2027-12-31"}, "scheduled", False),
        ("postponed", {}, "postponed", True),
        ("postponed", {"start_date": "2027-03-12"}, "postponed", False),
        ("postponed", {"status": "cancelled"}, "postponed", False),
    ],
)
def test_a_notice_outlasts_its_page_if_it_was_about_this_event(notice, event, published, stands):
    day = {"start_date": "2027-03-05", "status": "scheduled"}
    found = lasting(day | {"status": notice}, day | event, {"status": published})
    assert found == ({"status": notice} if stands else {})


def test_loading_the_dataset_loads_no_parser():
    script = "import sys, glaneur.datasets.events; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"lxml", "babel", "httpx"} & set(loaded.split())
