"""A real Airflow backfill of a local regulator, run by Celery workers that have different homes."""

import shutil
from contextlib import closing
from datetime import datetime, timedelta
from itertools import groupby
from urllib.parse import quote
from zoneinfo import ZoneInfo

import psutil
import pytest

from glaneur.local.airflow import access
from glaneur.local.demo.scheduler import Scheduler
from tests.cluster import broker, eventually, free_port, serving
from tests.filings.regulators import Sec

NEW_YORK = ZoneInfo("America/New_York")
# The clocks go forward on the 8th.
HOLE = [datetime(2026, 3, day, tzinfo=NEW_YORK) for day in range(2, 12)]
DAY = timedelta(days=1)


def backfill(scheduler, dag_id, days):
    """Ask as the form in Airflow's UI does, and return the runs once they have ended."""
    form = {"dag_id": dag_id, "from_date": days[0].isoformat(), "to_date": (days[-1] + DAY).isoformat()}
    scheduler.call("POST", "/api/v2/backfills", json=form | {"run_backwards": True, "max_active_runs": 1})
    eventually(lambda: all(run["end_date"] for run in scheduler.runs(dag_id)), 900)
    return scheduler.runs(dag_id, run_type="backfill")


@pytest.mark.skipif(not shutil.which("redis-server"), reason="redis-server is not installed")
def test_a_backfill_fills_a_ten_day_hole_the_newest_day_first(project, web, other_web, tmp_path):
    sec = Sec(web)
    sec.fill((HOLE[0] - 3 * DAY).date(), (HOLE[-1] + 3 * DAY).date())
    sec.install(project)
    other_web.pages["/"] = {"notices": []}
    project.notice_feed("present", f"{other_web.url}/")
    project.check("sec", "--since", "2026-02-27", "--before", "2026-03-02")
    project.check("sec", "--since", "2026-03-12", "--before", "2026-03-15")
    missing = [one for one in sec.filings.values() if HOLE[0].date() <= one.published <= HOLE[-1].date()]
    assert project.count("documents") == len(sec.filings) - len(missing)

    with broker(tmp_path / "redis") as broker_url:
        project.environment |= {"GLANEUR_BROKER_URL": broker_url, "GLANEUR_LLM_URL": other_web.url}
        project.json("up")
        login = access(project.settings)
        flags = (f"--api-url={login.url}", "--queues=collect,model", "--concurrency=1")
        with (
            closing(Scheduler(login.url, login.username, login.password)) as scheduler,
            serving(tmp_path / "elsewhere", project.environment, "worker", *flags) as worker,
        ):
            for dag_id in ("site.sec", "site.present"):
                eventually(lambda dag_id=dag_id: any(run["end_date"] for run in scheduler.runs(dag_id)))
                assert [run["state"] for run in scheduler.runs(dag_id)] == ["success"], "one night, not all"
            # One build at the end is enough.
            publishing = "/api/v2/dags/glaneur.publish"
            scheduler.call("PATCH", publishing, json={"is_paused": True})
            web.asked(), other_web.asked()

            runs = backfill(scheduler, "site.sec", HOLE)

            scheduler.call("PATCH", publishing, json={"is_paused": False})
            scheduler.call("POST", f"{publishing}/dagRuns", json={"logical_date": None})
            assert [run["state"] for run in runs] == ["success"] * 10
            asked = web.asked()
            indexes = [path for path, _ in groupby(path for path in asked if path.endswith(".idx"))]
            # A run's interval ends in the small hours of the next day.
            assert list(dict.fromkeys(indexes)) == [
                Sec.index_path(day) for day in [HOLE[-1] + DAY, *HOLE[::-1]]
            ]
            fetched = [path.rpartition("/")[2] for path in asked if path.endswith(".txt")]
            published = {f"{one.accession}.txt": one.published for one in missing}
            assert [published[name] for name in fetched] == sorted(published.values(), reverse=True)

            assert [run["state"] for run in backfill(scheduler, "site.present", HOLE[:1])] == ["success"]
            assert other_web.asked() == []
            eventually(lambda: project.count("published_items") == len(sec.filings))
            assert len({item["filing"] for item in project.export("filings")}) == len(sec.filings)
            assert project.rows("select kind, message from incidents where site is not null") == []
            assert project.rows("select site from runs where kind = 'collect' order by 1") == [
                ("present",),
                ("sec",),
            ]

            tasks = [
                (run["dag_run_id"], task)
                for run in runs
                for task in ("collect", "extract", "check")
                if (
                    tmp_path
                    / "elsewhere/airflow/logs/dag_id=site.sec"
                    / f"run_id={run['dag_run_id']}"
                    / f"task_id={task}"
                ).exists()
            ]
            assert 0 < len(tasks) < 30, "the workers shared the work"
            path = f"/api/v2/dags/site.sec/dagRuns/{quote(tasks[0][0])}/taskInstances/{tasks[0][1]}/logs/1"
            assert "Done. Returned value" in str(scheduler.call("GET", path))
            sockets = [one for process in worker.family() for one in process.net_connections()]
            assert psutil.CONN_LISTEN not in {one.status for one in sockets}
            project.glaneur("serve", "check", "worker")
            project.glaneur("down")


@pytest.mark.parametrize(
    ("url", "queues", "status", "message"),
    [
        (None, "collect", 2, "GLANEUR_BROKER_URL is not set"),
        (None, "colect", 2, "no queue named 'colect'"),
        ("redis://:s3cret@127.0.0.1:{}", "collect", 1, "Check GLANEUR_BROKER_URL"),
    ],
)
def test_a_worker_that_is_wrongly_set_up_says_why(project, url, queues, status, message):
    project.environment |= {"GLANEUR_BROKER_URL": url.format(free_port())} if url else {}

    said = project.glaneur("serve", "worker", f"--queues={queues}", status=status).stderr

    assert message in said
    assert "s3cret" not in said
