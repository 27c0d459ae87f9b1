"""The three classes of failure, each against a real server."""

import socket
import struct
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from glaneur.acquire.connector import Connector
from glaneur.pipeline.job.admission import reason_to_skip
from glaneur.store.sites import SiteState
from tests.web import Reply, listing

REDESIGN = "<html><body><h1>Notices</h1><div class=card><a href=/1>One</a></div>"
AMBIGUOUS = {
    "404": Reply(status=404),
    "403": Reply(status=403),
    "blank": "",
    "block page": "<html><title>Just a moment...</title><body>Checking your browser",
    "soft 404": "<html><title>Mairie</title><body><h1>Page introuvable</h1><a href=a><a href=b><a href=c>",
    "no entries": "<html><body><h1>Notices</h1><ul></ul>",
}


@pytest.fixture
def town(project, web):
    web.pages |= {"/": listing("/1", "/2"), "/1": {"reference": "N1"}, "/2": {"reference": "N2"}}
    project.notice_pages("town", web.url)
    project.check()
    web.asked()
    return project


def alerts(project):
    return [alert["kind"] for alert in project.json("status", status=1)["alerts"]]


def frozen(project):
    return project.column("select frozen_version is not null from sites") == [True]


def test_a_redesign_with_no_body_tag_is_not_taken_for_a_blank_page(town, web):
    web.pages["/"] = "<html><title>Notices</title><main><div class=card><a href=/1>One</a></div></main>"
    town.check(status=1)
    assert frozen(town)


@pytest.mark.parametrize("status", [429, 502, 503, 504])
def test_a_transient_failure_is_retried_and_never_freezes(town, web, status):
    web.pages["/"] = Reply(status=status)
    for _ in range(2):
        town.check(status=1)
    assert web.asked() == ["/"] * 6
    assert (alerts(town), frozen(town)) == (["failed_run"], False)


def test_a_reset_connection_is_retried(town, web):
    resets = []
    accept = web.get_request

    def reset_once():
        connection, address = accept()
        if not resets:
            resets.append(address)
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            connection.close()
            raise OSError
        return connection, address

    web.get_request = reset_once
    assert town.check()["town"]["status"] == "success"
    assert len(resets) == 1


def test_a_long_pause_fails_no_document_and_the_next_run_resumes(town, web):
    web.pages |= {"/": listing("/1", "/3", "/4"), "/3": Reply(status=429, headers={"Retry-After": "7200"})}
    run = town.check(status=1)["town"]
    assert (run["status"], run["counters"]["failed"]) == ("partial", 0)
    assert "asked for a pause, so the rest waits until" in run["errors"][0]
    assert town.states() == {"extracted": 2, "listed": 2}
    assert web.asked() == ["/", "/3"]

    town.check(status=1)
    assert web.asked() == []
    town.rows("update hosts set next_slot = now()")
    web.pages |= {"/3": {"reference": "N3"}, "/4": {"reference": "N4"}}
    town.check()
    assert town.states() == {"extracted": 4}


def test_a_listing_cut_short_resumes_at_the_page_where_it_was(town, web):
    pause = Reply(status=503, headers={"Retry-After": "7200"})
    web.pages |= {"/": listing("/1", next="/b"), "/b": pause}
    town.check(status=1)
    town.rows("update hosts set next_slot = now()")
    web.pages["/b"] = listing("/2")
    web.asked()
    assert town.check()["town"]["counters"]["listed"] == 2
    assert web.asked() == ["/b"]
    town.check()
    assert web.asked() == ["/", "/b"]


def test_a_redesign_freezes_the_site_with_one_incident_and_light_probes(town, web):
    web.pages["/"] = REDESIGN
    town.rows("update documents set due_at = now()")
    for _ in range(3):
        town.check(status=1)
    assert web.asked() == ["/"] * 3
    assert town.rows("select kind, closed_at from incidents") == [("frozen_site", None)]
    shown = town.glaneur("status", status=1).stdout
    assert all(words in shown for words in ("failed, frozen", "'li a'", "glaneur thaw town"))
    assert town.count("current_records") == 2


def test_a_changed_schema_freezes_the_site(project, web):
    web.pages["/"] = {"results": []}
    project.notice_feed("town", web.url)
    project.check(status=1)
    assert alerts(project) == ["frozen_site"]


@pytest.mark.parametrize("remedy", ["probe", "version", "command"])
def test_three_things_thaw_a_site(town, web, remedy):
    good, web.pages["/"] = web.pages["/"], REDESIGN
    town.check(status=1)
    if remedy == "command":
        assert "thawed" in town.glaneur("thaw", "town").stdout
        assert (alerts(town), frozen(town)) == ([], False)
        return
    if remedy == "probe":
        web.pages["/"] = good
    else:
        file = town.settings.connectors / "town.py"
        file.write_text(file.read_text().replace("version=1", "version=2").replace("li a", ".card a"))
    town.check()
    assert town.json("status")["ok"]
    assert not frozen(town)


def test_the_schedule_probes_a_frozen_site_once_a_day_unless_its_connector_is_new():
    connector, now = Connector(lambda site: (), version=3), datetime.now(UTC)
    state = SiteState(frozen_version=3, probed_at=now - timedelta(hours=2))
    assert "frozen" in reason_to_skip(state, connector, scheduled=True)
    assert reason_to_skip(state, replace(connector, version=4), scheduled=True) is None
    assert (
        reason_to_skip(replace(state, probed_at=now - timedelta(hours=23)), connector, scheduled=True) is None
    )


@pytest.mark.parametrize("answer", AMBIGUOUS.values(), ids=AMBIGUOUS)
def test_an_ambiguous_answer_is_read_again_before_the_site_is_frozen(town, web, answer):
    good = web.pages["/"]
    for page, status in ((answer, 1), (good, 0), (answer, 1)):
        web.pages["/"] = page
        errors = town.check(status=status)["town"]["errors"]
    assert "will be read again" in errors[0]
    assert not frozen(town)
    town.check(status=1)
    assert alerts(town) == ["frozen_site"]
    assert town.count("current_records") == 2


def test_an_empty_page_is_no_failure_once_all_that_it_listed_is_over(town, web):
    town.rows("update documents set listed_until = now() - interval '2 days'")
    web.pages["/"] = AMBIGUOUS["no entries"]
    for _ in range(2):
        assert town.check()["town"]["counters"]["listed"] == 0
    web.pages["/"] = "<html><body>" + "".join(
        f"<div><a href=/new/{number}>New</a></div>" for number in range(3)
    )
    town.check(status=1)
    assert alerts(town) == ["frozen_site"]


def test_a_paused_site_has_no_run_and_no_alert_and_loses_nothing(town, web):
    web.pages["/"] = REDESIGN
    town.check(status=1)
    web.asked()
    town.glaneur("pause", "town")
    assert town.check() == {}
    assert web.asked() == []
    status = town.json("status")
    assert (status["ok"], status["sites"][0]["paused"]) == (True, True)
    assert town.count("current_records") == 2
    town.glaneur("resume", "town")
    assert alerts(town) == ["frozen_site"]
    assert "no site named 'twon'" in town.glaneur("pause", "twon", status=2).stderr


def test_a_pause_that_another_host_asks_for_holds_up_only_its_own_pages(project, web, other_web):
    other_web.pages["/1"] = Reply(status=429, headers={"Retry-After": "7200"})
    web.pages |= {"/": listing(f"{other_web.url}/1", "/2"), "/2": {"reference": "N2"}}
    body = f'yield from site.get("{web.url}").links("a", format="json")'
    project.connector("town", body, f'version=1, dataset="notices", origins=["{other_web.url}"]')
    project.check(status=1)
    assert project.states() == {"listed": 1, "extracted": 1}
