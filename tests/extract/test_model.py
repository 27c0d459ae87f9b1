import socket

import pytest

from glaneur.capture.content import Capture
from glaneur.errors import InputError, ModelUnavailableError, ReplyError
from glaneur.extract.model import Endpoint, Model, Usage
from glaneur.extract.quotes import Questionnaire
from glaneur.settings import Settings
from tests.scripted_model import ScriptedModel, nothing_quoted

JOBS = Questionnaire(
    "one job offer", {"role": "the job's name", "hours": "hours a week", "pay": "the salary"}
)
OFFER = Capture(url="https://a.example/", text="Gardener wanted\n28 hours a week, pay to be agreed")
KEY = "sk-very-secret"


class Cache(dict):
    def put(self, key, model, reply):
        self[key] = reply


def model_at(url, cache=None, name="scripted"):
    return Model(lambda: Endpoint(url, name, KEY), cache)


def finished(reason, **message):
    return 200, {"choices": [{"message": message, "finish_reason": reason}]}


def test_a_users_dataset_gets_checked_and_parsed_quotes():
    reply = {"relevant": True, "role": "gardener", "hours": "28", "pay": "2,000 a month"}
    with ScriptedModel(lambda _: reply) as server, model_at(server.url) as model:
        (record,) = JOBS.read(model, OFFER, hours=int).records
    assert record.fields == {"role": "Gardener", "hours": 28, "pay": None}
    assert record.evidence["hours"] == {"from": "text", "quote": "28"}
    assert server.keys == [f"Bearer {KEY}"]


def test_a_quote_that_does_not_parse_is_dropped():
    reply = {"relevant": True, "role": None, "hours": "to be agreed", "pay": None}
    with ScriptedModel(lambda _: reply) as server, model_at(server.url) as model:
        assert JOBS.read(model, OFFER, hours=int).discarded == "The page states none of the fields."


def test_the_schema_meets_the_rules_of_strict_mode():
    schema = JOBS.shape.model_json_schema()
    assert schema["required"] == list(schema["properties"])
    assert schema["additionalProperties"] is False


def test_a_cached_reply_costs_nothing_and_serves_no_other_model():
    cache = Cache()
    with ScriptedModel() as server:
        for name, calls in (("one", 1), ("one", 0), ("other", 1)):
            with model_at(server.url, cache, name) as model:
                JOBS.ask(model, OFFER)
            assert (model.usage.calls, model.usage != Usage()) == (calls, bool(calls))


def test_options_that_a_hosted_model_refuses_are_dropped_for_good():
    def picky(request):
        for option in ("max_tokens", "temperature", "maxLength"):
            if option in str(request):
                return 400, {"error": {"message": f"Unsupported parameter: '{option}'", "param": option}}
        return nothing_quoted(request)

    with ScriptedModel(picky) as server, model_at(server.url) as model:
        JOBS.ask(model, OFFER)
        JOBS.ask(model, OFFER)
    assert (len(server.requests), model.usage.calls) == (5, 2)
    assert server.requests[-1]["max_completion_tokens"] > 1000


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (finished("length", content='{"relevant": tr'), "cut at the length limit"),
        (finished("stop", refusal="No."), "refusal"),
        ("Here is what I found!", "not the JSON"),
        ({"relevant": True}, "not the JSON"),
        (
            (400, {"error": {"message": "the request exceeds the available context size"}}),
            "cannot take this page",
        ),
    ],
)
def test_a_bad_reply_fails_that_page_alone_and_is_not_cached(answer, message):
    cache = Cache()
    with ScriptedModel(lambda _: answer) as server, model_at(server.url, cache) as model:
        with pytest.raises(ReplyError, match=message):
            JOBS.ask(model, OFFER)
        assert len(server.requests) <= 2
        assert not cache
        server.answer = nothing_quoted
        assert JOBS.ask(model, OFFER).relevant


@pytest.mark.parametrize("first", [429, 503, "not JSON"])
def test_a_passing_failure_is_retried(first):
    with ScriptedModel() as server, model_at(server.url) as model:
        server.answer = lambda request: first if len(server.requests) == 1 else nothing_quoted(request)
        assert JOBS.ask(model, OFFER).relevant


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        ((401, {"error": {"message": f"Incorrect key: {KEY[:9]}***"}}), "GLANEUR_LLM_KEY"),
        ((404, {"error": "model 'x' not found"}), "not found.*GLANEUR_LLM_MODEL"),
        ((500, {"error": {"message": f"failed\nfor {KEY}"}}), "HTTP 500"),
        (429, "HTTP 429"),
        ((200, {"hello": "world"}), "does not speak"),
    ],
)
def test_an_outage_is_one_line_without_the_key_and_later_pages_fail_at_once(answer, advice):
    with ScriptedModel(lambda _: answer) as server, model_at(server.url) as model:
        with pytest.raises(ModelUnavailableError, match=advice) as caught:
            JOBS.ask(model, OFFER)
        asked = len(server.requests)
        with pytest.raises(ModelUnavailableError, match=advice):
            JOBS.ask(model, OFFER)
    assert len(server.requests) == asked
    assert KEY[:9] not in str(caught.value)
    assert "\n" not in str(caught.value)


def test_a_dead_endpoint_is_named_without_its_password():
    with socket.socket() as unserved:
        unserved.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{unserved.getsockname()[1]}"
        with (
            model_at(f"http://me:hunter2@{host}/v1") as model,
            pytest.raises(ModelUnavailableError) as caught,
        ):
            JOBS.ask(model, OFFER)
    assert f"at {host} does not answer" in str(caught.value)


@pytest.mark.parametrize(
    ("url", "name", "message"),
    [("http://localhost/v1", None, "GLANEUR_LLM_MODEL"), ("localhost:8000", "m", "must be an address")],
)
def test_incomplete_settings_name_what_is_wrong(url, name, message):
    with pytest.raises(InputError, match=message):
        Endpoint.from_settings(Settings(llm_url=url, llm_model=name))
