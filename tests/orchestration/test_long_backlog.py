"""A site's DAG publishes a long backlog as it reads it, under real Airflow."""

from contextlib import closing

from glaneur.local.airflow import access
from glaneur.local.demo.scheduler import Scheduler
from glaneur.names import site_dag_id
from tests.backoffice.deployment import eventually
from tests.web import listing

ONE_PAGE_AT_A_TIME = "\nfrom glaneur.pipeline.job import instalment\ninstalment.LONGEST = 0\n"


def test_each_instalment_is_published_before_the_next_is_read(project, web):
    web.pages |= {f"/{n}": {"reference": f"N{n}", "subject": "Roads"} for n in range(2)}
    web.pages["/"] = listing(*web.pages)
    project.notice_pages("town", web.url)
    file = project.settings.datasets / "notices" / "dataset.py"
    file.write_text(file.read_text() + ONE_PAGE_AT_A_TIME)
    project.use_model(web, GLANEUR_LLM_CONCURRENCY="1")
    project.glaneur("up")
    login = access(project.settings)
    eventually(lambda: project.states() == {"published": 2})
    with closing(Scheduler(login.url, login.username, login.password)) as scheduler:
        (ended,) = eventually(lambda: [run for run in scheduler.runs(site_dag_id("town")) if run["end_date"]])
    assert ended["state"] == "success"
    runs = project.rows("select status, verdict, continues from runs order by id")
    assert runs == [("success", "accepted", None), ("success", "accepted", 1)]
    last_read = "select started_at from steps where (run_id, name) = (2, 'extract')"
    assert project.count(f"item_versions where published_at < ({last_read})") == 1
