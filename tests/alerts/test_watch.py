"""Missed runs, dead workers, a stopped scheduler and the heartbeat, with the clock moved by hand."""

from datetime import UTC, datetime, timedelta

import pytest
from pydantic import SecretStr

from glaneur.monitor.alerts.watch import deadline_missed
from glaneur.store.runs import open_run
from tests.web import Reply


@pytest.fixture
def scheduled(platform, web, mailbox):
    platform.site("town", web)
    platform.watch()
    assert mailbox.subjects() == ["Test"]
    return platform


def start_scheduled_run(platform):
    now = datetime.now(UTC)
    return open_run(platform.db, "town", (now - timedelta(days=1), now), "tonight")


def test_a_run_that_was_never_created_is_missed_until_one_ends(scheduled, mailbox):
    scheduled.wait(hours=2, watched=True)
    assert scheduled.alerts(status=0) == []
    scheduled.wait(hours=26, watched=True)
    scheduled.watch()
    ((subject, text),) = mailbox.take()
    assert (subject, "has not started" in text) == ("[Glaneur] town: missed run", True)
    scheduled.collect()
    assert mailbox.subjects() == ["Recovered: town: missed run"]


def test_a_scheduler_that_has_lost_its_connectors_says_so(scheduled, mailbox):
    scheduled.collect()
    scheduled.set(connectors=scheduled.settings.home / "not_mounted")
    scheduled.watch()
    ((_, text),) = mailbox.take()
    assert "finds no connector" in text


def test_a_site_owes_no_run_from_when_it_was_paused(scheduled, mailbox):
    scheduled.collect()
    scheduled.project.glaneur("pause", "town")
    scheduled.wait(days=5, watched=True)
    scheduled.project.glaneur("resume", "town")
    scheduled.watch()
    assert (mailbox.take(), scheduled.alerts(status=0)) == ([], [])


def test_a_run_that_goes_on_past_its_deadline_is_caught_with_no_callback(scheduled, mailbox):
    with start_scheduled_run(scheduled):
        scheduled.wait(hours=2, watched=True)
        assert scheduled.alerts(status=0) == []
        scheduled.wait(hours=2, watched=True)
        assert scheduled.alerts() == [("missed_run", "town")]


def test_a_killed_task_is_caught_with_no_callback_once_its_retries_have_had_their_time(scheduled, mailbox):
    with start_scheduled_run(scheduled) as run:
        run.begin_step("list")
    scheduled.watch()
    assert (mailbox.take(), scheduled.alerts()) == ([], [("failed_run", "town")])
    scheduled.wait(minutes=61, watched=True)
    scheduled.watch()
    ((_, text),) = mailbox.take()
    assert "worker stopped" in text
    scheduled.collect()
    assert scheduled.alerts(status=0) == []


def test_the_callback_adds_nothing_to_a_run_that_has_reported_its_own_failure(scheduled, web, mailbox):
    queued = datetime.now(UTC) - timedelta(minutes=1)
    web.pages["/town"] = Reply(status=403)
    scheduled.collect(status=1)
    deadline_missed(scheduled.db, scheduled.settings, "town", "tonight", queued, failed=True)
    assert mailbox.subjects() == ["town: failed run"]


def test_the_callback_reports_a_failed_run_that_left_no_trace(scheduled, mailbox):
    deadline_missed(scheduled.db, scheduled.settings, "town", "tonight", datetime.now(UTC), failed=True)
    assert mailbox.subjects() == ["town: failed run"]


def test_a_maintenance_window_puts_the_deadline_back(scheduled, mailbox):
    scheduled.project.connector("town", "yield from ()", "version=1, maintenance='00:00-06:00'")
    queued = datetime.now(UTC).replace(hour=1)
    deadline_missed(scheduled.db, scheduled.settings, "town", "tonight", queued, failed=False)
    assert mailbox.take() == []


def test_a_silent_scheduler_and_the_runs_it_misses_are_one_message(scheduled, web, mailbox):
    scheduled.site("hall", web)
    scheduled.watch()
    scheduled.wait(minutes=16)
    assert scheduled.alerts() == [("stopped_scheduler", None)]
    scheduled.project.glaneur("alerts", "send")
    scheduled.wait(hours=28)
    scheduled.project.glaneur("alerts", "send")
    assert len(scheduled.alerts()) == 3
    assert mailbox.subjects() == ["stopped scheduler"]
    scheduled.watch()
    scheduled.collect()
    assert mailbox.subjects() == ["Recovered: hall, town: stopped scheduler"]


def test_a_scheduler_that_comes_back_says_that_it_was_away(scheduled, mailbox):
    scheduled.wait(days=2)
    scheduled.watch()
    scheduled.watch()
    assert mailbox.subjects() == ["The scheduler was stopped"]


def test_someone_who_goes_over_to_cron_is_left_in_peace(scheduled, mailbox):
    for _ in range(4):
        scheduled.wait(days=1)
        scheduled.collect()
    assert len(mailbox.take()) == 2
    assert scheduled.project.json("status")["scheduler"]["state"] == "unused"


def test_a_channel_that_the_scheduler_was_not_given_is_red(scheduled, mailbox):
    scheduled.channels(f"{mailbox.url}&name=Other")
    (alert,) = scheduled.project.json("status", status=1)["alerts"]
    assert "`glaneur up` again" in alert["message"]


def test_the_heartbeat_is_called_only_by_the_scheduler_and_while_delivery_works(
    scheduled, other_web, mailbox
):
    other_web.pages["/beat"] = "ok"
    scheduled.set(heartbeat_url=SecretStr(f"{other_web.url}/beat"))
    scheduled.collect()
    scheduled.project.glaneur("doctor")
    assert other_web.asked() == []
    scheduled.watch()
    assert other_web.asked() == ["/beat"]
    mailbox.stop()
    scheduled.incident("town", "It broke.")
    scheduled.watch()
    assert other_web.asked() == []
    mailbox.start()
    scheduled.watch()
    assert other_web.asked() == ["/beat"]
    scheduled.set(alert_urls=None)
    scheduled.watch()
    assert other_web.asked() == []


def test_a_heartbeat_that_fails_is_an_alert_without_its_address(scheduled, other_web, mailbox):
    scheduled.set(heartbeat_url=SecretStr(f"{other_web.url}/private"))
    scheduled.watch()
    scheduled.wait(minutes=31, watched=True)
    scheduled.watch()
    ((_, text),) = mailbox.take()
    assert ("HTTP 404" in text, "private" in text) == (True, False)
