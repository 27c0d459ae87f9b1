"""The model's server, with a stand-in for the process that holds the weights."""

import json
import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import psutil
import pytest
import uvicorn

from glaneur.extract.chat import LONGEST_WAIT, SHORTEST_WAIT, timeout_for
from glaneur.local.inference.on_demand import OnDemand
from glaneur.local.inference.server import application

WORKER = """
import json, os, sys, time
for line in sys.stdin:
    question = json.loads(line)
    said = question["messages"][-1]["content"]
    if said == "hang":
        time.sleep(600)
    if said == "die":
        os.kill(os.getpid(), 9)
    text = json.dumps(question | {"pid": os.getpid()})
    reply = {"text": text, "finished": said != "go on", "prompt_tokens": 5, "tokens": 2, "cached_tokens": 1}
    print(json.dumps({"refusal": "No."} if said == "refuse" else reply), flush=True)
"""


@contextmanager
def served(idle_seconds):
    app = application(OnDemand([sys.executable, "-c", WORKER], idle_seconds), "tiny", "key")
    server = uvicorn.Server(uvicorn.Config(app, loop="asyncio", log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listening:
        thread = threading.Thread(target=server.run, args=([listening],), daemon=True)
        thread.start()
        url = f"http://127.0.0.1:{listening.getsockname()[1]}"
        try:
            with httpx.Client(base_url=url, headers={"Authorization": "Bearer key"}, timeout=60) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join(30)


@pytest.fixture(scope="module")
def client():
    with served(idle_seconds=600) as client:
        yield client


def ask(client, said="Hello", timeout=60, **fields):
    body = {"model": "tiny", "messages": [{"role": "user", "content": said}]} | fields
    return client.post("/v1/chat/completions", json=body, timeout=timeout)


def heard(response):
    """Return what the worker was asked, and its pid."""
    return json.loads(response.json()["choices"][0]["message"]["content"])


def wait_until_gone(pid):
    deadline = time.monotonic() + 30
    while psutil.pid_exists(pid):
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_chat_reaches_the_worker_and_its_reply_is_counted(client):
    turns = [{"role": role, "content": "é\n"} for role in ("system", "user", "assistant", "user")]
    shape = {
        "type": "json_schema",
        "json_schema": {"name": "r", "strict": True, "schema": {"type": "string"}},
    }
    response = ask(client, messages=turns, response_format=shape, max_tokens=9, temperature=0)

    assert heard(response).items() >= {"messages": turns, "schema": {"type": "string"}, "limit": 9}.items()
    assert response.json()["choices"][0]["finish_reason"] == "stop"
    assert response.json()["usage"] == {
        "prompt_tokens": 5,
        "completion_tokens": 2,
        "total_tokens": 7,
        "prompt_tokens_details": {"cached_tokens": 1},
    }
    assert ask(client, "go on").json()["choices"][0]["finish_reason"] == "length"


@pytest.mark.parametrize(
    ("fields", "status", "named"),
    [
        ({"stream": True}, 400, "stream"),
        ({"tools": []}, 400, "tools: This is not supported"),
        ({"temperature": 0.7}, 400, "temperature"),
        ({"max_tokens": 0}, 400, "max_tokens"),
        ({"messages": []}, 400, "messages"),
        ({"messages": [{"role": "tool", "content": ""}]}, 400, "role"),
        ({"said": [{"type": "image_url"}]}, 400, "content"),
        ({"response_format": {"type": "json_schema"}}, 400, "response_format"),
        ({"said": "refuse"}, 400, "No."),
        ({"model": "another"}, 404, "tiny"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(client, fields, status, named):
    response = ask(client, **fields)
    assert response.status_code == status
    assert named in response.json()["error"]["message"]


@pytest.mark.parametrize("body", [b"", b"[]", b"\xff", b'{"model": "\\ud800"}', b"[" * 10_000])
def test_a_body_that_is_no_request_is_refused(client, body):
    assert client.post("/v1/chat/completions", content=body).status_code == 400


@pytest.mark.parametrize("key", [b"", b"Bearer other", "Bearer clé".encode()])
def test_only_the_health_check_needs_no_key(client, key):
    assert client.post("/v1/chat/completions", headers={b"Authorization": key}).status_code == 401
    assert client.get("/health", headers={b"Authorization": key}).status_code == 200


def test_clients_at_once_each_get_their_own_reply_from_one_worker(client):
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda said: heard(ask(client, said)), "abcdef"))
    assert [reply["messages"][0]["content"] for reply in replies] == list("abcdef")
    assert len({reply["pid"] for reply in replies}) == 1


def test_a_client_that_leaves_stops_its_reply(client):
    pid = heard(ask(client))["pid"]
    with pytest.raises(httpx.ReadTimeout):
        ask(client, "hang", timeout=1)
    wait_until_gone(pid)
    assert heard(ask(client))["messages"][0]["content"] == "Hello"


def test_a_worker_that_is_killed_is_reported_and_replaced(client):
    response = ask(client, "die")
    assert (response.status_code, "memory" in response.text) == (503, True)
    assert ask(client).status_code == 200


def test_the_model_is_loaded_on_need_and_leaves_when_idle():
    with served(idle_seconds=0.1) as client:
        assert client.get("/health").json()["loaded"] is False
        pid = heard(ask(client))["pid"]
        wait_until_gone(pid)
        assert client.get("/health").json()["loaded"] is False
        assert heard(ask(client))["pid"] != pid


def test_a_client_waits_longer_for_more_work_but_not_for_ever():
    def wait(characters, tokens):
        return timeout_for({"messages": [{"content": "a" * characters}], "max_tokens": tokens}).read

    assert SHORTEST_WAIT < wait(10, 5) < wait(8000, 5) < wait(8000, 400) < wait(10**6, 4000) == LONGEST_WAIT
