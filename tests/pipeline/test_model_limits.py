import threading
import time

import pytest

from tests.scripted_model import ScriptedModel, exam_answer, nothing_quoted
from tests.web import prose_site


@pytest.fixture
def model(project, web):
    prose_site(web, 6)
    project.event_site("halle", web.url)
    with ScriptedModel() as model:
        project.use_model(model)
        yield model


def test_questions_go_side_by_side_but_no_more_than_allowed_across_sites(project, model, other_web):
    prose_site(other_web, 6, name="Bal")
    project.event_site("mairie", other_web.url)
    project.environment["GLANEUR_LLM_CONCURRENCY"] = "3"
    under_way, counts, full = [], [], threading.Event()

    def answer(request):
        under_way.append(None)
        counts.append(len(under_way))
        if len(under_way) == 3:
            full.set()
        if not exam_answer(request):
            full.wait(30)
            time.sleep(0.05)
        under_way.pop()
        return nothing_quoted(request)

    model.answer = answer
    runs = project.check()
    assert max(counts) == 3
    assert project.states() == {"extracted": 12}
    assert sum(run["counters"]["model_calls"] for run in runs.values()) == len(model.requests)


def test_each_request_takes_a_slot_of_the_providers_rate(project, model):
    project.environment["GLANEUR_LLM_REQUESTS_PER_MINUTE"] = "600"
    arrivals = []
    model.answer = lambda request: (arrivals.append(time.monotonic()), nothing_quoted(request))[1]
    project.check()
    # A slow machine can only spread them further, but for the delay of the very first.
    assert arrivals[-1] - arrivals[0] >= 0.1 * (len(arrivals) - 4) > 0


def test_the_days_budget_stops_spending_and_raises_an_alert_and_tomorrow_goes_on(project, model):
    # Enough for the exam, and for some of the pages.
    project.environment |= {"GLANEUR_LLM_TOKENS_PER_DAY": "8500", "GLANEUR_LLM_CONCURRENCY": "1"}
    project.check(status=1)
    assert project.states().keys() == {"captured", "extracted"}
    (alert,) = project.json("status", status=1)["alerts"]
    assert "GLANEUR_LLM_TOKENS_PER_DAY" in alert["message"]
    asked = len(model.requests)
    project.check(status=1)
    assert len(model.requests) == asked

    project.rows("update spending set day = day - 1")
    project.check()
    assert project.states() == {"extracted": 6}
    assert project.json("status")["ok"]


def test_a_page_that_the_provider_refuses_fails_alone(project, model):
    flagged = (400, {"error": {"message": "This prompt was flagged."}})
    model.answer = lambda request: flagged if "Concert 0" in str(request) else nothing_quoted(request)
    assert project.check(status=1)["halle"]["status"] == "partial"
    assert project.states() == {"failed": 1, "extracted": 5}
