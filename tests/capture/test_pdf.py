from contextlib import suppress
from io import BytesIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pypdf import PdfWriter

from glaneur.capture.content import Raw
from glaneur.capture.html import capture_html
from glaneur.errors import CaptureError
from tests.capture.pdfs import pdf
from tests.capture.posters import drawn, encoded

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


def test_a_long_pdf_is_captured_whole():
    assert capture(pdf("Brumes", "Le 6 mars", pages=60)).body.count("Le 6 mars") == 60


def test_a_scanned_page_is_read_in_its_place_among_the_others():
    writer = PdfWriter()
    for part in (pdf("Avant"), encoded(drawn(("Loto", 40), ("Le 6 février à 14h", 20)), "PDF"), pdf("Après")):
        writer.append(BytesIO(part))
    writer.write(written := BytesIO())
    found = capture(written.getvalue())
    assert (found.body, found.heading) == ("Avant\nLoto\nLe 6 février à 14h\nAprès", "Loto")
    assert found.scanned
    assert not capture(POSTER).scanned


def test_too_many_scanned_pages_are_refused():
    page = Image.new("1", (400, 400))
    with pytest.raises(CaptureError, match="51 scanned pages"):
        capture(encoded(page, "PDF", save_all=True, append_images=[page] * 50))


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (pdf, "No text could be read"),
        (lambda: pdf("Brumes", pages=501), "501 pages"),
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
