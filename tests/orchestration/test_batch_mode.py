"""The two DAGs of batch mode, under real Airflow."""

import time
from contextlib import closing
from datetime import UTC, datetime

from glaneur.local.airflow import access
from glaneur.local.demo.scheduler import Scheduler
from glaneur.names import FOLLOW_UP_DAG, SUBMIT_DAG
from tests.scripted_batches import ScriptedBatches
from tests.web import prose_site


def wait_until(condition):
    for _ in range(600):
        if condition():
            return
        time.sleep(0.5)
    raise AssertionError("It never happened.")


def test_submitted_documents_are_published_once_their_batch_has_ended(project, web):
    prose_site(web, 3)
    project.event_site("halle", web.url)
    with ScriptedBatches() as provider:
        project.use_model(provider, GLANEUR_LLM_BATCH="true")
        project.glaneur("up")
        login = access(project.settings)
        with closing(Scheduler(login.url, login.username, login.password)) as scheduler:

            def trigger(dag_id):
                now = datetime.now(UTC)
                wait_until(lambda: scheduler.ensure_run(dag_id, now))

            wait_until(
                lambda: project.states().get("submitted", 0) >= 2 and "captured" not in project.states()
            )
            trigger(SUBMIT_DAG)
            wait_until(lambda: provider.batches)
            provider.end()
            trigger(FOLLOW_UP_DAG)
            wait_until(lambda: project.states() == {"published": 3})
    assert [event["title"] for event in project.export("events")] == ["Concert 0", "Concert 1", "Concert 2"]
    assert len(provider.paid) + len(provider.pages) == 3
