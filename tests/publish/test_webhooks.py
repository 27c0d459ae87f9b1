"""A dataset's changes reach a real receiver, signed, whatever befalls it."""

import base64

import httpx
import pytest

from glaneur.store.database import Lock
from tests.web import Reply

PICTURE = b"\x89PNG\r\n\x1a\n" + bytes(64)


@pytest.fixture
def notices(project, web):
    entries = [{"id": key, "reference": key, "subject": "Été"} for key in "ABC"]
    web.pages["/"] = {"notices": entries}
    project.notice_feed("town", web.url)
    return entries


def heard(receiver):
    """Return what was taken since the last call, for each notice in its order."""
    messages, receiver.taken = receiver.taken, []
    told = [
        (m["data"]["reference"], m["type"].removeprefix("notices."), m["data"]["version"]) for m in messages
    ]
    return sorted(told, key=lambda message: message[0])


def alerts(project):
    return project.column("select kind from incidents where closed_at is null")


def test_an_outage_loses_nothing_and_a_quiet_night_sends_nothing(project, notices, receiver, web):
    web.pages["/scan.png"] = Reply(PICTURE, headers={"Content-Type": "image/png"})
    notices[0]["scan"] = f"{web.url}/scan.png"
    receiver.stop()
    assert "3 about notices wait" in project.glaneur("run", status=1).stderr
    notices[0]["subject"] = "Hiver"
    stderr = project.glaneur("run", status=1).stderr
    assert "hush" not in stderr
    assert alerts(project) == ["failed_webhook"]
    assert project.export("notices")[0]["subject"] == "Hiver"

    receiver.start()
    assert not project.json("run")["datasets"][0]["built"]
    first = next(message["data"] for message in receiver.taken if message["data"]["reference"] == "A")
    assert first["subject"] == "Été"
    assert httpx.get(first["images"][0]["url"]).content == PICTURE
    assert first["images"][0]["content_type"] == "image/png"
    assert heard(receiver) == [
        ("A", "created", 1),
        ("A", "updated", 2),
        ("B", "created", 1),
        ("C", "created", 1),
    ]
    assert alerts(project) == []

    project.run("--revisit")
    assert len(receiver.tried) == len(set(receiver.tried)) == 4


def test_a_refused_item_keeps_its_error_and_blocks_no_other(project, notices, receiver):
    statuses = {"A": 422, "B": 500}
    receiver.answer = lambda message: statuses.get(message["data"]["reference"], 200)
    project.run()
    assert heard(receiver) == [("C", "created", 1)]
    errors = {question["details"]["error"] for question in project.json("review", "notices")["review"]}
    assert errors == {"HTTP 422 No thanks", "HTTP 500 No thanks"}
    assert alerts(project) == ["refused_webhook"]

    # A rejected version gives way to a better one. One that broke the receiver keeps its place in line.
    receiver.answer = lambda m: statuses[m["data"]["reference"]] if m["data"]["version"] == 1 else 200
    for notice in notices:
        notice["subject"] = "Hiver"
    project.run()
    assert heard(receiver) == [("A", "updated", 2), ("C", "updated", 2)]
    receiver.answer = lambda message: 200
    project.run()
    assert heard(receiver) == [("B", "created", 1), ("B", "updated", 2)]
    assert alerts(project) == []


def test_a_lost_answer_is_retried_under_the_same_id_with_no_lock_or_transaction_held(
    project, notices, receiver
):
    held = []

    def hang_up_once(message):
        held.extend(
            project.column(
                "select pid from pg_stat_activity where datname = current_database() "
                "and (state = 'idle in transaction' or pid in (select pid from pg_locks where classid = %s))",
                int(Lock.BUILD),
            )
        )
        return None if len(receiver.tried) == 1 else 200

    receiver.answer = hang_up_once
    project.run()
    assert receiver.tried[0] == receiver.tried[1] != receiver.tried[2]
    assert (len(receiver.taken), held) == (3, [])


def test_a_short_pause_is_waited_out_and_a_long_one_holds_later_runs(project, notices, receiver):
    def answer(message):
        receiver.retry_after = "0" if len(receiver.tried) == 1 else "Fri, 01 Jan 2100 00:00:00 GMT"
        return 200 if len(receiver.tried) == 2 else 429

    receiver.answer = answer
    assert "2 about notices wait" in project.glaneur("run", status=1).stderr
    assert receiver.tried[0] == receiver.tried[1] != receiver.tried[2]
    assert "asked for a pause" in project.glaneur("publish", status=1).stderr
    assert len(receiver.tried) == 3

    receiver.answer, receiver.retry_after = lambda message: 200, "soon"
    project.column("update hosts set next_slot = now() returning name")
    project.glaneur("publish")
    assert (len(receiver.taken), alerts(project)) == (3, [])


def test_a_wrong_secret_stops_the_stream_and_a_malformed_one_the_command(project, notices, receiver):
    project.environment["GLANEUR_WEBHOOK_SECRET"] = base64.b64encode(bytes(32)).decode()
    assert "HTTP 401" in project.glaneur("run", status=1).stderr
    assert project.column("select sum(refusals) from outbox where delivered_at is null") == [0]
    for secret in ("", "password"):
        project.environment["GLANEUR_WEBHOOK_SECRET"] = secret
        assert "GLANEUR_WEBHOOK_SECRET" in project.glaneur("run", status=2).stderr
