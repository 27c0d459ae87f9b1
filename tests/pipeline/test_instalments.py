"""A long backlog is checked and published as it is read."""

import pytest

from glaneur.pipeline.job import instalment
from tests.web import listing

PAUSE = """
import time
_read = read
def read(capture, context, model):
    from glaneur.settings import load_settings
    from glaneur.store.workspace import Workspace
    with Workspace.from_settings(load_settings()).database() as db:
        for _ in range(3000):
            if not capture.structured[0].get("last") or db.execute("table published_items").rowcount:
                return _read(capture, context, model)
            time.sleep(0.2)
    raise TimeoutError("Nothing was published.")

DATASET ="""


@pytest.fixture
def town(project, web, monkeypatch):
    """Return what adds pages to a site of which each instalment is one page."""
    project.notice_pages("town", web.url)

    def add(numbers, cut=True, **fields):
        monkeypatch.setattr(instalment, "LONGEST", 0 if cut else 1000)
        web.pages |= {f"/{n:02}": {"reference": f"N{n}", "subject": f"S{n}", **fields} for n in numbers}
        web.pages["/"] = listing(*(path for path in web.pages if path != "/"))

    return add


def test_the_first_items_are_published_before_the_last_page_is_read(project, town):
    file = project.settings.datasets / "notices" / "dataset.py"
    file.write_text(file.read_text().replace("\nDATASET =", PAUSE))
    town(range(2))
    town([2], last=True)
    result = project.json("run")
    (run,), (published,) = result["runs"], result["datasets"]
    assert (run["status"], run["counters"]["listed"], run["counters"]["accepted"]) == ("success", 3, 3)
    assert published["changes"] == {"created": 3}
    assert project.rows("select verdict, continues from runs order by id") == [
        ("accepted", None),
        *[("accepted", 1)] * 2,
    ]
    assert project.json("status")["ok"]


def test_a_fault_is_held_whole_though_no_instalment_alone_would_show_it(project, town):
    town(range(8), cut=False)
    project.check()
    town(range(8, 14), subject=None)
    assert project.check(status=1)["town"]["verdict"] == "held"
    assert (project.count("current_records"), project.count("runs")) == (8, 2)


def test_a_tail_that_differs_from_the_first_instalments_holds_nothing(project, town):
    town(range(6))
    town(range(6, 12), subject=None)
    assert project.check()["town"]["counters"]["accepted"] == 12


def test_status_gives_the_pages_left_and_their_time_at_the_sites_pace(project, town):
    town(range(2), cut=False)
    project.check()
    project.rows("update steps set finished_at = started_at + interval '20 minutes'")
    town(range(2, 20), cut=False)
    project.run("--until", "capture")
    assert "18 pages are left to read, in about 3 hours." in project.glaneur("status").stdout
    (site,) = project.json("status")["sites"]
    assert (site["pages_left"], site["seconds_left"]) == (18, 18 * 600)
