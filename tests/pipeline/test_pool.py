import threading
import time
from contextlib import contextmanager, nullcontext

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glaneur.errors import ServiceError
from glaneur.pipeline.runner import run_sites
from glaneur.pool import FEWEST, run_in_pool
from tests.web import listing


@given(st.lists(st.integers(), max_size=30), st.integers(1, 6))
def test_each_task_is_done_once_and_each_session_is_closed(tasks, most):
    lent, returned = [], []

    @contextmanager
    def open_session():
        lent.append(None)
        yield 1
        returned.append(None)

    outcomes = run_in_pool(tasks, lambda session, task: task + session, open_session, most, ())
    assert sorted(outcomes) == sorted(task + 1 for task in tasks)
    assert len(returned) == len(lent) <= min(most, len(tasks))


def test_more_sites_are_taken_on_while_those_at_work_give_no_answer(project, web):
    together = threading.Barrier(10, timeout=15)

    def once_all_have_asked():
        together.wait()
        return listing("/1")

    project.environment["GLANEUR_CONNECTIONS_PER_HOST"] = "64"
    for site in "abcdefghij":
        web.pages[f"/{site}"] = once_all_have_asked
        project.notice_pages(site, f"{web.url}/{site}")
    assert [run["status"] for run in project.run("--until", "list").values()] == ["success"] * 10


def test_no_thread_is_added_for_another_wait():
    threads = run_in_pool(range(8), lambda *_: time.sleep(0.15) or threading.get_ident(), nullcontext, 50, ())
    assert len(set(threads)) <= FEWEST


@pytest.mark.parametrize("sessions", [0, 1])
def test_one_session_is_enough(sessions):
    free = [nullcontext()] * sessions

    def open_session():
        if not free:
            raise ServiceError("too many connections")
        return free.pop()

    with nullcontext() if sessions else pytest.raises(ServiceError):
        assert list(run_in_pool(range(5), lambda _, task: time.sleep(0.01) or task, open_session, 8, ())) == [
            0,
            1,
            2,
            3,
            4,
        ]


def test_an_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(run_in_pool([1, 0, 2], lambda _, task: 1 / task, nullcontext, 1, ()))


def test_a_session_keeps_no_lock_of_the_site_that_it_has_done(project, web, monkeypatch):
    monkeypatch.setattr("glaneur.pipeline.runner.SITES_AT_ONCE", 1)
    locks = []

    def page():
        query = """
            select pid, classid from pg_locks join pg_database on pg_database.oid = database
            where locktype = 'advisory' and datname = current_database() order by classid
        """
        locks.append(project.rows(query))
        return {"reference": "N"}

    for site in "ab":
        web.pages |= {f"/{site}": listing(f"/{site}/1"), f"/{site}/1": page}
        project.notice_pages(site, f"{web.url}/{site}")
    runs = run_sites(project.workspace, ["a", "b"], lambda: None, until="fetch")
    assert [run.counters["visited"] for run in runs] == [1, 1]
    assert locks[0] == locks[1] != []
