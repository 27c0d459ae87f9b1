import pytest
from hypothesis import given
from hypothesis import strategies as st

from glaneur.capture.content import Raw
from glaneur.capture.markup import absolute, parse_html
from glaneur.errors import CaptureError

URL = "https://salle.example/saison/"


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        ("<p>Été à 5 €</p>".encode(), None),
        ("<p>Été à 5 €</p>".encode("cp1252"), "text/html; charset=iso-8859-1"),
        ("<meta charset=windows-1252><p>Été à 5 €</p>".encode("cp1252"), "text/html"),
        ("<p>Été à 5 €</p>".encode("utf-16"), None),
        ('<?xml version="1.0" encoding="utf-8"?><html><p>Été à 5 €</p></html>'.encode(), None),
        ("<html><head></head></html><body><p>Été à 5 €</p></body>".encode(), None),
    ],
)
def test_text_survives_its_encoding_and_an_early_end_tag(body, content_type):
    assert parse_html(Raw(body, URL, content_type)).findtext(".//p") == "Été à 5 €"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b"", "empty"),
        (b" \n", "empty"),
        (b"%PDF-1.7\n<p>", "application/pdf"),
        (b'{"title": "Bal"}', "no HTML"),
        (bytes(range(256)) * 20 + b"<p>", "no HTML"),
        (b"<div>" * 5000 + b"Bal", "nested too deeply"),
        (b"<p>a" * 500_001, "more than 500,000 elements"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_is_no_web_page_is_refused_with_the_reason(body, message):
    with pytest.raises(CaptureError, match=message):
        parse_html(Raw(body, URL))


@pytest.mark.parametrize(
    "address", [None, " ", "javascript:go()", "data:image/gif;x", "mailto:a@b", "http://["]
)
def test_only_web_addresses_are_kept(address):
    assert absolute(address, URL) is None


@given(st.text())
def test_any_attribute_gives_a_web_address_or_none(address):
    assert (absolute(address, URL) or "http://").lower().startswith(("http://", "https://"))
