"""What a French user in another time zone reads of real failures, in the alert and in the digest."""

import re
from datetime import UTC
from zoneinfo import ZoneInfo

import pytest

from glaneur.messages import Message
from tests.monitor.test_trends import nights
from tests.web import Reply, listing

TOKYO = ZoneInfo("Asia/Tokyo")
COMMAND_ADDRESS_OR_CITATION = re.compile(r"`[^`]*`|\S*/\S+|\b(?:run|log|alert) \d+\b")
ENGLISH = re.compile(
    r"\b(?:the|and|of|is|it|its|in|to|at|has|was|not|no|with|since|before|now|for|every|days?|line|run|check"
    r"|list|listed|listing|fetch|failed|held|found|answered|connector|channel|nothing|blob:)\b",
    re.IGNORECASE,
)


@pytest.fixture
def french(platform):
    platform.set(language="fr", timezone=TOKYO)
    return platform


def read(platform, mailbox, quoted=""):
    """Return the alerts and the digest, having checked both. `quoted` is what a library says in English."""
    alerts = "\n".join(f"{subject}\n{text}" for subject, text in mailbox.take())
    digest = platform.project.json("digest", "--no-send", status=1)
    texts = alerts, f"{digest['subject']}\n{digest['body']}"
    for text in texts:
        ours = COMMAND_ADDRESS_OR_CITATION.sub("", text.replace(quoted, ""))
        assert ENGLISH.findall(ours) == [], text
        assert set(re.findall(r"\d\d:\d\d (\w+)", text)) <= {"JST"}, text
    (opened,) = platform.project.column("select max(opened_at) from incidents where closed_at is null")
    assert f"{opened.astimezone(TOKYO):%H:%M} JST" in alerts
    return texts


def test_an_http_error_and_its_recovery(french, web, mailbox):
    french.site("town", web)
    french.collect()
    web.pages["/town"] = Reply(status=403)
    french.collect(status=1)
    for text in read(french, mailbox):
        assert "HTTP 403" in text
    french.site("town", web)
    french.collect()
    ((subject, text),) = mailbox.take()
    assert subject == "[Glaneur] Rétabli : town : collecte en échec"
    assert ENGLISH.findall(COMMAND_ADDRESS_OR_CITATION.sub("", text)) == []


def test_a_selector_that_no_longer_fits(french, web, mailbox):
    french.site("town", web)
    french.collect()
    web.pages["/town"] = "<div><a href=/1>One</a></div>"
    french.collect(status=1)
    alert, digest = read(french, mailbox)
    assert "site gelé" in alert
    assert "`glaneur thaw town`" in alert
    assert "li a" in digest


def test_a_held_run(french, web, mailbox):
    french.site("town", web)
    paths = [f"/{number}" for number in range(40)]
    web.pages |= {path: {"reference": path, "subject": f"Road {path}"} for path in paths}
    web.pages["/town"] = listing(*paths)
    french.project.check()
    web.pages["/town"] = listing(*paths[:2])
    french.project.check(status=1)
    alert, digest = read(french, mailbox)
    assert "contrôle de qualité en échec" in alert
    assert "`glaneur release town`" in alert
    assert "ses fiches sont retenues" in digest


def test_storage_that_refuses_us(french, web, mailbox):
    french.site("town", web)
    french.project.environment["GLANEUR_S3_ACCESS_KEY"] = "wrong"
    french.project.glaneur("run", status=1)
    stored = Message.load(french.db.execute("select message from incidents").fetchone()["message"])
    for text in read(french, mailbox, quoted=stored.values["cause"]):
        assert "GLANEUR_S3_ACCESS_KEY" in text


def test_a_site_gone_silent(french, mailbox):
    french.project.connector("town", "yield from ()")
    nights(french.project, [8, 9, 7, 12, 6, 0, 0] * 5 + [0] * 8)
    french.project.rows("update runs set finished_at = started_at")
    french.tell()
    (changed,) = french.project.column("select started_at from runs where id = 33")
    for text in read(french, mailbox):
        assert "ne liste plus rien" in text
        assert f"{changed.astimezone(TOKYO):%H:%M} JST (10 jours" in text


def test_a_site_that_dwindles_and_slows_down(french, mailbox):
    french.project.connector("town", "yield from ()")
    nights(french.project, [100] * 40 + list(range(100, 24, -2)), "complete")
    nights(french.project, [24, 22], "complete", seconds=200)
    french.project.rows("update runs set finished_at = started_at")
    french.tell()
    for text in read(french, mailbox):
        assert "liste de moins en moins de documents" in text
        assert "a pris 3\xa0min pour 2 pages, contre 1,0\xa0s d’habitude" in text


def test_a_stopped_scheduler_and_the_run_that_it_missed(french, web, mailbox):
    french.site("town", web)
    french.watch()
    french.wait(hours=29)
    french.tell()
    (seen,) = french.project.column("select seen_at from scheduler")
    for text in read(french, mailbox):
        assert re.search(f"n’a pas tourné depuis le [^.]*{seen.astimezone(TOKYO):%H:%M} JST", text)
    english = french.project.json("status", status=1)["alerts"][0]["message"]
    assert english.startswith(f"The scheduler has not run since {seen.astimezone(UTC):%Y-%m-%d %H:%M} UTC.")


def test_a_channel_that_fails(french, mailbox):
    french.channels(mailbox.url, "nonsense://x")
    french.tell()
    for text in read(french, mailbox):
        assert "le canal 2 (nonsense) est en panne. Apprise ne connaît pas" in text
