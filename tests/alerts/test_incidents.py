"""An incident's life, as the people on the other end of a real mail server see it."""

import re
from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from glaneur.errors import TransientFetchError
from glaneur.messages import quote
from glaneur.quality.run_incidents import fail_step, finish_run
from glaneur.store.runs import open_run
from tests.alerts.platform import answered
from tests.web import Reply, listing, prose_site

DOWN = answered("https://town.example/agenda")
BLOCK_PAGE = "<html><title>Just a moment...</title><body>Checking your browser"


def test_a_healthy_site_sends_nothing_and_a_broken_one_is_told_once_then_its_recovery(platform, web, mailbox):
    platform.site("town", web)
    platform.collect()
    platform.collect()
    assert (mailbox.take(), platform.alerts(status=0)) == ([], [])

    good, web.pages["/town"] = web.pages["/town"], "<div><a href=/1>One</a></div>"
    for _ in range(3):
        platform.collect(status=1)
    ((subject, text),) = mailbox.take()
    assert subject == "[Glaneur] town: frozen site"
    assert "onnector town version 1 has failed to list since" in text
    assert "`glaneur thaw town`" in text
    blobs = [platform.project.workspace.blobs.get(sha256) for sha256 in re.findall(r"blobs/(\w+)", text)]
    assert blobs == [good.encode(), web.pages["/town"].encode()]
    (alert,) = platform.project.json("status", status=1)["alerts"]
    assert alert["delivered"] is True

    web.pages["/town"] = good
    platform.collect()
    platform.collect()
    assert mailbox.subjects() == ["Recovered: town: frozen site"]


def test_fifty_sites_that_fail_in_one_run_are_one_message(platform, web, mailbox):
    names = [f"venue_{number}" for number in range(50)]
    for name in names:
        platform.site(name, web)
        web.pages[f"/{name}"] = Reply(status=403)
    platform.collect(status=1)
    ((subject, text),) = mailbox.take()
    assert subject == "[Glaneur] 50 sites: failed run"
    assert set(re.findall(r"venue_\d+", text)) == set(names)
    for name in names:
        platform.site(name, web)
    platform.collect()
    assert mailbox.subjects() == ["Recovered: 50 sites: failed run"]


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        ("model_error", quote("The model at llm:80 does not answer.")),
        ("failed_run", answered("https://platform.example/{0}")),
        ("failed_run", answered("https://{0}.example/agenda")),
    ],
)
def test_one_cause_through_a_staggered_night_is_one_message_and_one_recovery(
    platform, mailbox, kind, message
):
    names = [f"venue_{number}" for number in range(12)]
    for name in names:
        (platform.settings.connectors / f"{name}.py").write_text(
            "from glaneur import connector\n@connector(version=1, schedule='0 * * * *')\ndef f(site): ..."
        )
        platform.db.execute("insert into sites values (%s)", (name,))
    platform.set(deadline_minutes=24 * 60)
    platform.watch()
    assert mailbox.subjects() == ["Test"]
    for state in (message, None):
        for name in names:
            platform.incident(name, state and state.edited(lambda text, name=name: text.format(name)), kind)
            platform.watch()
            platform.wait(minutes=10, watched=True)
        assert len(mailbox.take()) == 1
        assert all(alert["delivered"] for alert in platform.project.json("alerts")["alerts"])


def test_another_cause_is_another_message_and_so_is_a_second_site_that_may_fail_by_chance(platform, mailbox):
    for site in "abcd":
        down = answered(f"https://{site}.example/agenda")
        platform.incident(site, "The selector 'li a' finds nothing." if site == "b" else down)
        platform.tell()
    assert mailbox.subjects() == ["a: failed run", "b: failed run", "c: failed run"]
    platform.wait(hours=31)
    platform.tell()
    assert mailbox.subjects() == ["Still open: a, c, d: failed run"]


def test_many_causes_at_once_go_in_one_message(platform, mailbox):
    words = ("red", "green", "blue", "grey", "pink", "teal", "plum")
    for word in words:
        platform.incident(f"site_{word}", f"It has turned {word}.")
    platform.tell()
    ((subject, text),) = mailbox.take()
    assert subject == "[Glaneur] 7 sites: 7 causes"
    assert all(f"turned {word}" in text for word in words)


def test_a_site_that_still_fails_does_not_hold_back_the_others_recovery(platform, web, mailbox):
    for name in "ab":
        platform.site(name, web)
        web.pages[f"/{name}"] = Reply(status=500, headers={"Retry-After": "0"})
    platform.collect(status=1)
    platform.site("a", web)
    platform.collect(status=1)
    (_, (subject, text)) = mailbox.take()
    assert (subject, "Still affected: b." in text) == ("[Glaneur] Recovered: a: failed run", True)


def days_with_a_message(platform, mailbox, days):
    found = []
    for day in range(1, days + 1):
        platform.wait(days=1)
        platform.tell()
        found += [day for subject in mailbox.subjects() if subject != "Test"]
    return found


def test_reminders_are_rare_and_stop_when_someone_acknowledges(platform, mailbox):
    platform.incident("town", DOWN)
    platform.tell()
    ((_, text),) = mailbox.take()
    assert days_with_a_message(platform, mailbox, 18) == [3, 10, 17]
    platform.project.glaneur(*re.search(r"`glaneur (alerts ack \d+)`", text)[1].split(), "--by", "Ada")
    assert days_with_a_message(platform, mailbox, 10) == []
    assert "acknowledged by Ada" in platform.project.glaneur("status", status=1).stdout
    platform.incident("town", None)
    platform.tell()
    assert mailbox.subjects() == ["Recovered: town: failed run"]


def test_a_snooze_outlasts_a_recovery_and_ends_with_a_reminder(platform, mailbox):
    platform.incident("town", DOWN)
    platform.tell()
    platform.project.glaneur("alerts", "snooze", "town", "--for", "5d")
    mailbox.take()
    assert days_with_a_message(platform, mailbox, 6) == [5]
    platform.project.glaneur("alerts", "snooze", "town", "--for", "2d")
    platform.incident("town", None)
    platform.tell()
    platform.incident("town", DOWN)
    platform.tell()
    assert mailbox.subjects() == ["Recovered: town: failed run"]
    assert days_with_a_message(platform, mailbox, 3) == [2]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("ack", "7"), "No open alert has the number 7"),
        (("ack", "nowhere"), "site named 'nowhere'"),
        (("snooze", "1", "--for", "soon"), "such as 90m"),
        (("snooze", "1", "--for", "999999w"), "a year at most"),
    ],
)
def test_a_wrong_answer_to_an_alert_is_refused(project, arguments, said):
    assert said in project.glaneur("alerts", *arguments, status=2).stderr


def test_a_site_that_comes_and_goes_stops_being_news(platform, mailbox):
    for _ in range(10):
        for state in (DOWN, None):
            platform.incident("town", state)
            platform.tell()
            platform.wait(hours=3)
    messages = mailbox.take()
    assert ["Recovered" in subject for subject, _ in messages] == [False, True, False, True, False]
    assert "keeps coming and going" in messages[-1][1]
    assert days_with_a_message(platform, mailbox, 5) == [3]


def test_a_new_trouble_is_told_in_full_even_behind_one_that_comes_and_goes(platform, mailbox):
    def episodes(*messages):
        for message in messages:
            for state in (message, None):
                platform.incident("town", state)
                platform.tell()
        return ["Recovered" in subject for subject in mailbox.subjects()]

    assert episodes("It has missed `price`.", "It has missed `venue`.", DOWN) == [False, True] * 3
    assert episodes(DOWN, DOWN, DOWN, "It has missed `price`.") == [False, True, False]
    assert episodes("It has lost its paging.") == [False, True]


@pytest.mark.parametrize(
    ("first", "told"),
    [(BLOCK_PAGE, ["town: failed run"]), (Reply(status=403), ["town: failed run", "town: frozen site"])],
    ids=["same cause", "another cause"],
)
def test_a_failure_that_freezes_its_site_is_one_alert_and_no_recovery(platform, web, mailbox, first, told):
    platform.site("town", web)
    platform.collect()
    good = web.pages["/town"]
    for web.pages["/town"] in (first, BLOCK_PAGE, BLOCK_PAGE):
        platform.collect(status=1)
    assert mailbox.subjects() == told
    (alert,) = platform.project.json("status", status=1)["alerts"]
    assert (alert["kind"], alert["delivered"]) == ("frozen_site", True)
    web.pages["/town"] = good
    platform.collect()
    assert mailbox.subjects() == ["Recovered: town: frozen site"]


def test_pages_that_stop_being_served_are_told_as_a_change_with_its_blobs(platform, web, mailbox):
    platform.site("town", web)
    paths = [f"/{number}" for number in range(8)]
    web.pages |= {"/town": listing(*paths)} | {
        path: {"reference": path, "subject": "Roads"} for path in paths
    }
    platform.project.run("--until", "extract")
    web.pages |= dict.fromkeys(paths, Reply("Oops", 500, {"Retry-After": "0"}))
    platform.project.run("--until", "fetch", "--revisit", status=1)
    text = dict(mailbox.take())["[Glaneur] town: failed run"]
    assert re.search(
        r"version 1 has failed to fetch since .* HTTP 500. Last good blob.* First bad blob", text
    )


def scheduled_try(platform, error, may_retry):
    now = platform.db.execute("select now()").fetchone()["now"]
    with open_run(platform.db, "town", (now - timedelta(days=1), now), "tonight") as run:
        run.begin_step("list")
        fail_step(run, error) if error else run.end_step("success")
        finish_run(run, may_retry)
    platform.tell()


def test_a_late_run_is_said_to_have_recovered_only_once_its_retry_works(platform, mailbox):
    platform.incident("town", "It is late.", kind="missed_run")
    platform.tell()
    scheduled_try(platform, TransientFetchError(DOWN), may_retry=True)
    assert mailbox.subjects() == ["town: missed run"]
    scheduled_try(platform, None, may_retry=True)
    assert mailbox.subjects() == ["Recovered: town: missed run"]


@pytest.mark.parametrize("mended", [True, False])
def test_a_failure_is_told_only_if_the_last_retry_fails_too(platform, web, mailbox, mended):
    platform.site("town", web)
    for _ in range(2):
        scheduled_try(platform, TransientFetchError(DOWN), may_retry=True)
        platform.wait(minutes=10)
    assert mailbox.take() == []
    scheduled_try(platform, None if mended else TransientFetchError(DOWN), may_retry=False)
    assert mailbox.subjects() == ([] if mended else ["town: failed run"])


def test_an_incident_whose_transaction_fails_is_told_to_nobody(platform, mailbox):
    with platform.db.transaction(force_rollback=True):
        platform.incident("town", DOWN)
    platform.tell()
    assert mailbox.take() == []


def test_a_paused_site_is_silent(platform, mailbox):
    platform.incident("town", DOWN)
    platform.project.glaneur("pause", "town")
    platform.tell()
    assert (mailbox.take(), platform.alerts(status=0)) == ([], [])


def test_the_browser_and_the_model_have_their_own_kinds(platform, web, other_web, mailbox):
    prose_site(web, 1)
    platform.project.event_site("halle", web.url)
    platform.project.event_site("scripted", web.url, "version=1, browser=True")
    platform.set(chromium="no-such-browser", llm_url=other_web.url, llm_model="absent")
    platform.project.run("--until", "extract", status=1)
    assert sorted(platform.alerts()) == [("browser_error", "scripted"), ("model_error", "halle")]
    assert sorted(mailbox.subjects()) == ["halle: model error", "scripted: browser error"]
    checks = platform.project.json("doctor", status=1)["checks"]
    assert [check["name"] for check in checks if not check["ok"]] == ["model", "browser"]


def test_storage_that_refuses_a_run_before_it_starts_is_told(platform, web, mailbox):
    platform.site("town", web)
    key, platform.project.environment["GLANEUR_S3_ACCESS_KEY"] = platform.settings.s3_access_key, "wrong"
    platform.project.glaneur("run", status=1)
    ((_, text),) = mailbox.take()
    assert "GLANEUR_S3_ACCESS_KEY" in text
    platform.project.environment["GLANEUR_S3_ACCESS_KEY"] = key
    platform.collect()
    assert mailbox.subjects() == ["Recovered: failed run"]


def test_a_message_is_in_the_users_language_and_time_zone(platform, mailbox):
    platform.set(language="fr", timezone=ZoneInfo("Asia/Tokyo"))
    platform.incident("town", DOWN)
    platform.tell()
    ((subject, text),) = mailbox.take()
    assert subject == "[Glaneur] town : collecte en échec"
    assert " JST." in text
    assert "Lancez `glaneur status town`." in text
