import errno
import gzip
import socket
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from unittest.mock import Mock

import pytest

from glaneur.acquire import transport as limits
from glaneur.acquire.containment import is_public
from glaneur.acquire.transport import Transport
from glaneur.errors import FetchError, TransientFetchError, WaitError
from glaneur.settings import Settings
from tests.web import Reply, WebSite


@pytest.fixture
def transport(web):
    with Transport(Settings(requests_per_second=1000), [web.url]) as transport:
        yield transport


def redirect(to):
    return Reply(status=302, headers={"Location": to})


def test_redirects_are_followed_and_both_addresses_are_known(web, transport):
    web.pages |= {
        "/old": redirect("new"),
        "/new": Reply(gzip.compress(b"here"), 200, {"Content-Encoding": "gzip"}),
    }
    response = transport.get(f"{web.url}/old")
    assert (response.request.url, response.url, response.body) == (
        f"{web.url}/old",
        f"{web.url}/new",
        b"here",
    )


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (redirect("/"), "redirects more than 10 times"),
        (redirect("file:///nothing"), "not an http or https address"),
        (redirect("http://[oops"), "(not an http or https address|cannot be read|did not answer)"),
        (Reply(gzip.compress(bytes(30_000_000)), 200, {"Content-Encoding": "gzip"}), "limit of 20 MB"),
        (Reply(b"x", 200, {"Content-Encoding": "gzip, gzip"}), "not asked for"),
        (Reply(b"not gzip", 200, {"Content-Encoding": "gzip"}), "cannot be read"),
        (Reply(b"cut", 200, {"Content-Length": "100"}), "did not answer"),
    ],
    ids=["loop", "file", "malformed", "bomb", "stacked", "corrupt", "cut"],
)
def test_an_answer_past_a_limit_or_broken_is_refused_with_its_cause(web, transport, reply, message):
    web.pages["/"] = reply
    with pytest.raises(FetchError, match=message):
        transport.get(web.url)


def test_robots_txt_is_read_once_and_obeyed_after_a_redirect_too(web, transport):
    web.pages |= {"/robots.txt": "\ufeffUser-agent: glaneur\nDisallow: /private", "/": redirect("/private/1")}
    for path in ("/private", "/"):
        with pytest.raises(FetchError, match=r"barred by the site's robots\.txt"):
            transport.get(web.url + path)
    assert web.requests == ["/robots.txt", "/"]


def test_a_long_robots_txt_is_cut_between_two_rules(web, transport):
    rules = "User-agent: *\nDisallow: /old\n#".ljust(512_000 - len("\nDisallow: /")) + "\nDisallow: /private"
    web.pages |= {"/robots.txt": rules, "/": "open"}
    assert transport.get(web.url).body == b"open"
    with pytest.raises(FetchError, match="barred"):
        transport.get(f"{web.url}/old")


def test_a_robots_txt_that_cannot_be_read_allows_nothing(web, transport):
    web.pages["/robots.txt"] = Reply(status=500)
    with pytest.raises(TransientFetchError):
        transport.get(web.url)
    assert web.asked() == []


def test_a_passing_failure_is_retried_and_a_lasting_one_is_not(web, transport):
    replies = [Reply(status=503, headers={"Retry-After": "soon"}), "back"]
    web.pages["/"] = lambda: replies.pop(0)
    assert transport.get(web.url).body == b"back"
    assert transport.get(f"{web.url}/none").status == 404
    assert web.asked() == ["/", "/", "/none"]


@pytest.mark.parametrize("form", ["seconds", "date"])
def test_a_long_retry_after_leaves_the_host_alone(web, transport, form):
    later = (
        "3600" if form == "seconds" else format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    )
    web.pages["/"] = Reply(status=429, headers={"Retry-After": later})
    for path in ("/", "/other"):
        with pytest.raises(WaitError):
            transport.get(web.url + path)
    assert web.asked() == ["/"]


def test_a_host_that_keeps_failing_is_left_for_later(web, transport, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FAILURES_IN_A_ROW", 1)
    web.pages["/"] = Reply(status=502)
    assert transport.get(web.url).status == 502
    with pytest.raises(WaitError):
        transport.get(web.url)
    assert len(web.asked()) == 3


def test_a_closed_port_is_a_passing_failure():
    with WebSite() as closed:
        pass
    with (
        Transport(Settings(requests_per_second=1000), [closed.url]) as own,
        pytest.raises(TransientFetchError),
    ):
        own.get(closed.url)


def test_a_private_address_is_reached_only_as_it_was_named(web, other_web, transport):
    by_name = web.url.replace("127.0.0.1", "localhost")
    for url in (other_web.url, by_name, web.url.replace("http:", "https:")):
        with pytest.raises(FetchError, match="private address"):
            transport.get(url)
    assert web.requests == other_web.requests == []


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.9",
        "10.1.2.3",
        "169.254.1.1",
        "100.64.0.1",
        "0.0.0.0",
        "::1",
        "fd00::1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
    ],
)
def test_these_addresses_are_not_public(address):
    assert not is_public(address)


def test_an_ordinary_address_is_public():
    assert is_public("93.184.215.14")
    assert is_public("2606:2800:21f::1")


@pytest.mark.parametrize(
    ("failure", "code"),
    [
        (socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution"), "no_network"),
        (OSError(errno.ENETUNREACH, "Network is unreachable"), "no_network"),
        (socket.gaierror(socket.EAI_NONAME, "Name or service not known"), "no_answer"),
    ],
)
def test_a_network_that_is_down_is_told_from_a_site_that_is(web, transport, monkeypatch, failure, code):
    monkeypatch.setattr(socket, "getaddrinfo", Mock(side_effect=failure))
    with pytest.raises(TransientFetchError) as raised:
        transport.get(web.url)
    assert raised.value.message.code == code
