import os
import socket
import subprocess
import threading
import time
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glaneur import connector
from glaneur.acquire import exchange
from glaneur.acquire.maintenance import DAYS, Window, closed_until
from glaneur.acquire.request import Request
from glaneur.errors import ConnectorError, TransientFetchError
from tests.project import GLANEUR
from tests.web import Reply, listing

NOTICES = 'version=1, dataset="notices"'
MEET = """\
import pathlib, time
pathlib.Path({folder!r}, "{site}.ready").touch()
while len(list(pathlib.Path({folder!r}).glob("*.ready"))) < 2:
    time.sleep(0.01)
"""


def links_of(url):
    return f'yield from site.get("{url}").links("li a", format="json")'


@pytest.fixture
def town(project, web):
    web.pages |= {"/": listing("/1", "/2"), "/1": {"reference": "N1"}, "/2": {"reference": "N2"}}
    project.notice_pages("town", web.url)
    return project


def test_two_processes_together_keep_to_one_hosts_rate_and_connections(project, web):
    arrivals, under_way, crowded = [], [], []

    def page():
        under_way.append(None)
        arrivals.append(time.monotonic())
        crowded.append(len(under_way) > 1)
        time.sleep(0.02)
        under_way.pop()
        return {"reference": "N"}

    for site in "ab":
        paths = [f"/{site}{number}" for number in range(10)]
        web.pages |= {f"/{site}": listing(*paths), **dict.fromkeys(paths, page)}
        # Neither goes on before the other has started, so that they really overlap.
        meet = MEET.format(folder=str(project.settings.home), site=site)
        project.connector(site, meet + links_of(f"{web.url}/{site}"), NOTICES)
    limits = {"GLANEUR_REQUESTS_PER_SECOND": "10", "GLANEUR_CONNECTIONS_PER_HOST": "1"}
    workers = [
        subprocess.Popen(
            [GLANEUR, "run", site, "--until", "fetch"], env=os.environ | project.environment | limits
        )
        for site in "ab"
    ]
    assert [worker.wait() for worker in workers] == [0, 0]
    # A slow machine can only spread them further, but for the delay of the very first.
    assert arrivals[-1] - arrivals[0] >= 0.1 * (len(arrivals) - 3)
    assert crowded == [False] * 20


def test_a_crawl_delay_outweighs_the_rate(town, web):
    web.pages["/robots.txt"] = "User-agent: *\nCrawl-delay: 3600"
    assert "asked for a pause" in town.check(status=1)["town"]["errors"][0]
    assert web.asked() == ["/"]


def test_the_user_agent_names_glaneur_and_its_contact(town, web):
    town.environment["GLANEUR_CONTACT"] = "mailto:guide@town.example"
    town.run("--until", "list")
    (agent,) = {headers["User-Agent"] for _, headers in web.headers_seen}
    assert agent.startswith("Glaneur/")
    assert agent.endswith("(+mailto:guide@town.example)")


def test_the_days_quota_goes_to_the_higher_priority_and_the_rest_waits(town, web, other_web, monkeypatch):
    monkeypatch.setattr("glaneur.pipeline.runner.SITES_AT_ONCE", 1)
    other_web.pages |= {"/": listing("/1"), "/1": {"reference": "U1"}}
    town.connector("urgent", links_of(other_web.url), f"{NOTICES}, priority=5")
    town.environment["GLANEUR_REQUESTS_PER_DAY"] = "6"
    runs = town.check(status=1)
    assert len(web.requests) + len(other_web.requests) == 6
    assert runs["urgent"]["status"] == "success"
    assert "GLANEUR_REQUESTS_PER_DAY" in runs["town"]["errors"][0]
    assert town.states() == {"extracted": 2, "listed": 1}


def test_no_request_is_sent_in_a_maintenance_window(town, web):
    now = datetime.now(ZoneInfo("Asia/Tokyo"))
    window = f"{now - timedelta(hours=1):%a %H:%M}-{now + timedelta(hours=1):%H:%M}"
    town.connector("town", links_of(web.url), f'{NOTICES}, timezone="Asia/Tokyo", maintenance="{window}"')
    assert "maintenance window" in town.glaneur("run").stderr
    assert web.requests == []


@given(
    st.none() | st.sampled_from(DAYS),
    st.times().map(lambda moment: f"{moment:%H:%M}"),
    st.times().map(lambda moment: f"{moment:%H:%M}"),
    st.datetimes(datetime(2027, 3, 27), datetime(2027, 11, 1), timezones=st.just(UTC)),  # noqa: DTZ001
)
def test_a_maintenance_window_ends_within_a_day_and_is_open_at_its_end(day, start, end, now):
    windows = [Window.parse(f"{day or ''} {start}-{end}")]
    if until := closed_until(windows, "Europe/Paris", now):
        assert now < until <= now + timedelta(hours=25)
        assert closed_until(windows, "Europe/Paris", until) != until


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"schedule": "*/4 * * * *"}, "less than five minutes"),
        ({"schedule": "0,2 3 * * *"}, "less than five minutes"),
        ({"schedule": "nightly"}, "cron expression"),
        ({"maintenance": ["2h-4h"]}, "'23:00-01:30'"),
        ({"priority": "high"}, "whole number"),
        ({"secrets": ["key"]}, "list of Secret"),
    ],
)
def test_a_wrong_option_is_refused_with_its_right_form(options, message):
    with pytest.raises(ConnectorError, match=message):
        connector(version=1, **options)


def test_a_secret_goes_to_its_own_origin_only_and_is_stored_nowhere(project, web, other_web):
    echo = Reply(status=302, headers={"Location": "/list?pass=s3same"})
    away = Reply(status=302, headers={"Location": f"{other_web.url}/1"})
    web.pages |= {"/": echo, "/list": listing("/1?pass=s3same"), "/1": away}
    other_web.pages["/1"] = {"reference": "N1", "subject": f"See {web.url}/1?a=b&pass=s3same"}
    secret = f'Secret("town_key", "{web.url}", '
    secrets = f'[{secret}param="pass"), {secret}header="Authorization", prefix="Bearer ")]'
    project.connector("town", links_of(web.url), f'{NOTICES}, origins=["{other_web.url}"], secrets={secrets}')
    assert "Set GLANEUR_SECRET_TOWN_KEY" in project.check(status=1)["town"]["errors"][0]

    project.environment["GLANEUR_SECRET_TOWN_KEY"] = "s3same"
    project.check()
    assert web.asked() == ["/?pass=s3same", "/list?pass=s3same", "/1?pass=s3same"]
    assert web.headers_seen[-1][1]["Authorization"] == "Bearer s3same"
    assert "s3same" not in str([(path, dict(headers)) for path, headers in other_web.headers_seen])
    assert "s3same" not in str(
        [project.rows(f"select t::text from {name} t") for name in ("fetches", "documents", "captures")]
    )


def test_a_server_that_drips_its_headers_is_cut_off(monkeypatch):
    monkeypatch.setattr(exchange, "MAX_RESPONSE_SECONDS", 0.3)

    def drip():
        with server.accept()[0] as connection, suppress(OSError):
            connection.sendall(b"HTTP/1.1 200 OK\r\nX: ")
            for _ in range(1000):
                connection.sendall(b"x")
                time.sleep(0.02)

    with socket.create_server(("127.0.0.1", 0)) as server, closing(exchange.Client("test")) as client:
        threading.Thread(target=drip, daemon=True).start()
        with pytest.raises(TransientFetchError, match="over the limit"):
            client.exchange(Request(f"http://127.0.0.1:{server.getsockname()[1]}/"), private_allowed=True)
