"""Real processes, killed or run side by side."""

import os
import subprocess
import threading

import pytest

from tests.project import GLANEUR
from tests.web import listing

PAGES = 40


@pytest.fixture
def town(project, web):
    web.pages["/"] = listing(*(f"/{number}" for number in range(PAGES)))
    web.pages |= {f"/{number}": {"reference": f"N{number}", "subject": "Roads"} for number in range(PAGES)}
    project.notice_pages("town", web.url)
    return project


def start(project):
    return subprocess.Popen([GLANEUR, "run"], env=os.environ | project.environment, stdout=subprocess.DEVNULL)


def assert_each_published_once(project):
    assert len(project.export("notices")) == PAGES
    assert project.states() == {"published": PAGES}
    assert [project.count(table) for table in ("readings", "item_versions", "outbox")] == [PAGES] * 3


def test_a_killed_workers_claim_comes_free_and_nothing_is_lost(town, web):
    page, reached, killed = web.pages["/20"], threading.Event(), threading.Event()
    web.pages["/20"] = lambda: (reached.set(), killed.wait(60), page)[-1]
    worker = start(town)
    assert reached.wait(60)
    assert town.json("status")["sites"][0]["running"]
    assert town.column("select count(*) from pg_stat_activity where state = 'idle in transaction'") == [0]
    worker.kill()
    worker.wait()
    killed.set()

    assert town.json("status", status=1)["sites"][0]["last_run"]["status"] == "cancelled"
    town.run()
    assert_each_published_once(town)
    assert len([path for path in web.asked() if path != "/"]) == PAGES + 1


def test_two_runs_at_once_share_the_work_and_double_nothing(town, web):
    both_listing, page = threading.Barrier(2, timeout=60), web.pages["/"]
    web.pages["/"] = lambda: (both_listing.wait(), page)[-1]
    assert [worker.wait() for worker in [start(town), start(town)]] == [0, 0]
    assert_each_published_once(town)
    assert len(web.asked()) == PAGES + 2
