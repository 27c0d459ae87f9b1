"""The replay DAG, through Airflow's scheduler."""

import time
from contextlib import closing

import pytest

from glaneur.errors import ServiceError
from glaneur.local.airflow import access
from glaneur.local.demo.scheduler import Scheduler
from glaneur.names import REPLAY_DAG
from tests.replay.town import SHOUT

RUNS = f"/api/v2/dags/{REPLAY_DAG}/dagRuns"


def wait_for(look):
    for _ in range(1800):
        if found := look():
            return found
        time.sleep(0.5)
    raise TimeoutError


def trigger(scheduler, **conf):
    run = scheduler.call("POST", RUNS, json={"logical_date": None, "conf": conf})["dag_run_id"]
    wait_for(lambda: scheduler.call("GET", f"{RUNS}/{run}")["end_date"])
    return scheduler.call("GET", f"{RUNS}/{run}")["state"]


def test_the_form_starts_a_dry_run_by_default_then_applies_it(project, town):
    town.post(2)
    project.run()
    project.glaneur("pause", "town")
    town.reader(SHOUT)
    url, login = project.json("up")["airflow"], access(project.settings)
    with closing(Scheduler(url, login.username, login.password)) as scheduler:
        wait_for(lambda: scheduler.call("GET", f"/api/v2/dags/{REPLAY_DAG}"))
        for wrong in ({"from": "nowhere"}, {"since": "last week"}, {"states": ["lost"]}):
            with pytest.raises(ServiceError, match="400"):
                trigger(scheduler, **wrong)

        assert trigger(scheduler, sites=["town"], since="2020-01-01", states=["published"]) == "success"
        (tried,) = town.replay("--list")["replays"]
        assert (tried["status"], tried["documents"]["read"]) == ("ready", 2)
        assert set(town.subjects().values()) == {"roads"}

        assert trigger(scheduler, action="apply", replay=tried["id"]) == "success"
        assert set(town.subjects().values()) == {"ROADS"}
