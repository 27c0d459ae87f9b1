from datetime import UTC, datetime

from glaneur.acquire.request import Request
from glaneur.acquire.response import UNFINISHED, Response, unfinished_header
from glaneur.messages import Message, quote
from glaneur.store.masking import mask_headers

URL = "https://host.example/"


def kept(headers, render=True):
    return Response(Request(URL, render=render), URL, 200, mask_headers(headers), b"", datetime.now(UTC), 0)


def test_why_a_page_is_unfinished_is_kept_as_a_message_without_its_secrets():
    reason = Message("scripts_busy", "The scripts of {url} keep the browser busy.", url=f"{URL}?token=abc")
    unfinished = kept(unfinished_header(reason)).unfinished
    assert (unfinished.code, unfinished.values) == ("scripts_busy", {"url": f"{URL}?token=***"})


def test_a_sentence_kept_by_an_earlier_release_is_quoted():
    assert kept({UNFINISHED: "It goes on."}).unfinished == quote("It goes on.")


def test_a_site_cannot_call_its_own_page_unfinished():
    assert kept({UNFINISHED: "It goes on."}, render=False).unfinished is None
