from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glaneur.capture.content import Raw
from glaneur.capture.html import capture_html
from glaneur.errors import CaptureError
from tests.capture.pdfs import pdf

POSTER = pdf("Les Amis du Val présentent", ("Brumes", 40), ("et cuivres", 40), "Samedi 6 mars", "Tarif : 9 €")


def capture(body):
    return capture_html(Raw(body, "https://lagrange.example/affiche", "text/html"))


def test_the_largest_letters_are_the_heading_even_on_two_lines():
    found = capture(POSTER)
    assert found.heading == "Brumes et cuivres"
    assert found.text == "Les Amis du Val présentent\nBrumes et cuivres\nSamedi 6 mars\nTarif : 9 €"


def test_the_lines_of_a_paragraph_are_joined():
    first, second = "La fanfare revient de sa longue tournée avec douze airs nouveaux et", "deux tubas."
    assert capture(pdf("Brumes", first, second)).body == f"Brumes\n{first} {second}"


def test_a_pdf_that_is_only_locked_against_changes_is_read():
    assert capture(pdf("Brumes", password="")).heading == "Brumes"


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (pdf, "probably a scan"),
        (lambda: pdf("Brumes", pages=41), "41 pages"),
        (lambda: pdf("Brumes", password="secret"), "needs a password"),
        (lambda: POSTER[:200], "damaged"),
        (lambda: POSTER + b" " * 21 * 2**20, "larger than 20 MB"),
    ],
)
def test_a_pdf_that_cannot_be_read_fails_with_its_reason(make, reason):
    with pytest.raises(CaptureError, match=reason):
        capture(make())


@settings(max_examples=40)
@given(st.integers(8, len(POSTER)), st.binary(max_size=12))
def test_a_damaged_pdf_gives_text_or_a_capture_error(at, noise):
    with suppress(CaptureError):
        assert capture(POSTER[:at] + noise + POSTER[at + len(noise) :]).text
