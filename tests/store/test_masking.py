import pytest
from hypothesis import given
from hypothesis import strategies as st

from glaneur.store.masking import mask, mask_headers


@pytest.mark.parametrize(
    "url",
    [
        "https://me:hunter2@host.example/",
        "https://me:hunter2@x@host.example/",
        "https://host.example/?a=1&access_token=hunter2&b=2",
        "https://host.example/?X-Amz-Signature=hunter2",
        "https://host.example/a;jsessionid=hunter2",
        "https://host.example/?KEY=hunter2",
    ],
)
def test_secrets_in_addresses_are_masked(url):
    assert "hunter2" not in mask(f"Could not fetch {url} tonight.")
    assert "host.example" in mask(url)


def test_ordinary_addresses_are_left_whole():
    url = "https://host.example/@theatre/a?id=3&key=41&keyword=jazz&author=x@y.example"
    assert mask(url) == url


def test_cookies_and_secret_headers_are_masked():
    headers = {"set-cookie": "a=b", "x-api-key": "k", "location": "/?token=t", "etag": "e"}
    assert list(mask_headers(headers).values()) == ["***", "***", "/?token=***", "e"]


@given(
    st.lists(st.sampled_from(["://", "@", "?", "&", "token=", "key=", "a", " ", "/", "\0", "\ud800"])).map(
        "".join
    )
)
def test_masking_twice_changes_nothing_more_and_the_result_can_be_stored(text):
    assert mask(mask(text)) == mask(text)
    assert b"\0" not in mask(text).encode()
