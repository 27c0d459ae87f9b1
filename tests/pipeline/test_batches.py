import pytest

from tests.scripted_batches import ScriptedBatches
from tests.scripted_model import event, exam_answer, nothing_quoted, page_of, saying
from tests.web import prose_site

PAGES = 6


@pytest.fixture
def provider(project, web):
    prose_site(web, PAGES)
    project.event_site("halle", web.url)
    with ScriptedBatches() as provider:
        project.use_model(provider, GLANEUR_LLM_BATCH="true")
        yield provider


def assert_all_read_and_paid_once(project, provider):
    assert project.states() == {"extracted": PAGES}
    assert len(set(provider.paid)) == len(provider.paid) == PAGES - len(provider.pages)
    counted = project.column("select sum((counters ->> 'tokens')::int) from runs")
    assert project.column("select tokens from spending") == counted
    assert project.json("status")["ok"]


def test_documents_wait_for_their_batch_whose_answers_come_in_any_order(project, provider):
    def venue_of_the_page(request):
        return exam_answer(request) or saying(event(venue=page_of(request).split("Chez ")[1][:8]))(request)

    provider.answer = venue_of_the_page
    project.check()
    assert project.states() == {"submitted": PAGES}
    assert len(provider.pages) == 1, "one goes at once, to learn what the model refuses"
    project.check()
    assert len(provider.batches) == 1
    provider.end()
    project.check()
    assert_all_read_and_paid_once(project, provider)
    venues = {
        fields["title"]: fields["venue"] for fields in project.column("select fields from current_records")
    }
    assert venues == {f"Concert {number}": f"Margot {number}" for number in range(PAGES)}


@pytest.mark.parametrize(("status", "answered"), [("expired", 2), ("completed", 2), ("cancelled", 1)])
def test_a_batch_that_ends_unfinished_keeps_what_was_done_and_sends_the_rest_again(
    project, provider, status, answered
):
    project.check()
    provider.end(status, answered)
    project.check()
    assert project.states()["extracted"] == 1 + answered
    provider.end()
    project.check()
    assert_all_read_and_paid_once(project, provider)


def test_batches_that_keep_failing_raise_an_alert_and_fail_their_documents_in_the_end(project, provider):
    project.check()
    for status in (0, 0, 1):
        provider.end("failed", 0)
        project.check(status=status)
        assert "failed_batch" in [alert["kind"] for alert in project.json("status", status=1)["alerts"]]
    assert len(provider.batches) == 3
    assert project.column("select distinct error_class from documents where state = 'failed'") == [
        "ReplyError"
    ]
    assert "submitted" not in project.states()


def test_a_batch_that_started_unbeknown_to_us_is_found_and_not_paid_twice(project, provider):
    provider.lose_next_answer = True
    assert "does not answer" in project.glaneur("run", "--until", "check", status=1).stderr
    provider.batches.append({"id": "of someone else", "status": "completed", "created_at": 4e9})
    project.check()
    assert len(provider.batches) == 2
    provider.end()
    project.check()
    assert_all_read_and_paid_once(project, provider)


def test_a_batch_that_the_provider_lost_is_sent_again(project, provider):
    project.check()
    provider.batches[0] |= {"id": "forgotten", "status": "failed"}
    project.check()
    provider.end()
    project.check()
    assert_all_read_and_paid_once(project, provider)


def test_an_invalid_reply_is_asked_for_again_and_counted_once(project, provider):
    project.check()
    provider.answer = lambda request: "not JSON"
    provider.end()
    provider.answer = nothing_quoted
    project.check()
    provider.end()
    project.check()
    assert project.states() == {"extracted": PAGES}
    assert project.column("select tokens from spending") == project.column(
        "select sum((counters ->> 'tokens')::int) from runs"
    )


def test_a_batch_holds_no_more_than_the_budget_allows(project, provider):
    project.run("--until", "capture")
    project.environment["GLANEUR_LLM_TOKENS_PER_DAY"] = "10000"
    project.check()
    assert 0 < len(provider.lines(provider.batches[0])) < PAGES - 1
    provider.end()
    assert project.column("select tokens <= 10000 from spending") == [True]


def test_leaving_batch_mode_leaves_no_document_waiting(project, provider):
    project.check()
    del project.environment["GLANEUR_LLM_BATCH"]
    project.check()
    assert project.states() == {"extracted": PAGES}
