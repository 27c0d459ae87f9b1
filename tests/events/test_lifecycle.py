import subprocess
import sys
from datetime import timedelta

import pytest

from glaneur.datasets.events import DATASET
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


def test_loading_the_dataset_loads_no_parser():
    script = "import sys, glaneur.datasets.events; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"lxml", "babel", "httpx"} & set(loaded.split())
