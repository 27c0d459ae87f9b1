import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from glaneur.capture.content import Raw
from glaneur.capture.html import capture_html
from glaneur.capture.reading_order import Box, in_reading_order
from glaneur.errors import CaptureError
from tests.capture.posters import drawn, encoded, poster

URL = "https://lagrange.example/affiche"
LINES = [
    ("Le comité présente", 16),
    ("FÊTE DE L'ÉTÉ", 36),
    ("Samedi 14 août à 20h30", 18),
    ("Chœur, théâtre et goûter : 12,50 €", 18),
]


def capture(body):
    return capture_html(Raw(body, URL))


def on_its_side(picture):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return encoded(picture.rotate(90, expand=True), "JPEG", exif=exif)


@pytest.mark.parametrize("encode", [encoded, on_its_side, lambda picture: encoded(picture, "WEBP")])
def test_a_picture_is_read_with_its_accents_and_its_largest_letters_are_the_heading(encode):
    found = capture(encode(drawn(*LINES)))
    assert found.body.split("\n") == [text for text, _ in LINES]
    assert (found.heading, found.subheadings) == ("FÊTE DE L'ÉTÉ", {})
    assert (found.scanned, found.images) == (True, [URL])


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: encoded(Image.new("RGBA", (3000, 1))), "No text could be read"),
        (lambda: encoded(Image.new("1", (8000, 7000))), "more than 50 million pixels"),
        (lambda: encoded(Image.new("1", (14000, 14000))), "more than 50 million pixels"),
        (lambda: poster("Loto")[:300], "damaged"),
        (lambda: poster("Loto")[:12], "damaged"),
        (lambda: encoded(Image.new("1", (9, 9)), "GIF"), "found image/gif"),
    ],
)
def test_a_picture_that_cannot_be_read_fails_with_its_reason(make, reason):
    with pytest.raises(CaptureError, match=reason):
        capture(make())


def box(text, left, row, width=400, size=20):
    return Box(text, left, 30 * row, left + width, 30 * row + size, size)


def texts(boxes):
    return [text for text, _ in in_reading_order(boxes)]


def test_prose_in_columns_is_read_column_by_column():
    sides = [[f"Colonne {side}, et sa ligne numéro {row}" for row in range(4)] for side in range(2)]
    boxes = [box(sides[side][row], 500 * side, row + 1) for row in range(4) for side in range(2)]
    assert texts([box("Bulletin", 200, 0), *boxes]) == ["Bulletin", *sides[0], *sides[1]]


def test_a_date_stays_beside_its_event():
    event = "Grand concert de la fanfare du marais"
    boxes = [one for row in range(5) for one in (box(event, 500, row), box(f"{row + 1} mars", 0, row))]
    assert texts(boxes) == [f"{row + 1} mars {event}" for row in range(5)]


def test_a_huge_number_is_no_heading():
    lines = in_reading_order([box("Loto", 0, 0), box("14", 0, 1, size=200)])
    assert max(lines, key=lambda line: line[1])[0] == "Loto"


@given(st.lists(st.tuples(st.integers(0, 900), st.integers(0, 9), st.integers(1, 300), st.integers(1, 90))))
def test_every_piece_is_in_one_line(places):
    boxes = [box(f"{at:x<30}", *place) for at, place in enumerate(places)]
    assert sorted(" ".join(texts(boxes)).split()) == sorted(one.text for one in boxes)
