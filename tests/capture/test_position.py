import pytest
from hypothesis import given
from hypothesis import strategies as st

from glaneur.capture.content import Capture, Raw
from glaneur.capture.html import capture_html

MAP = '<div data-lat="47.432" data-lng="-0.953"></div>'


def captured(main, footer=""):
    page = f"<main><h1>Bal</h1><p>Le 6 mars</p>{main}</main><footer>{footer}</footer>"
    return capture_html(Raw(page.encode(), "https://a.example/"))


@pytest.mark.parametrize(
    "markup",
    [
        MAP,
        "<p>Latitude : 47,432</p><p>Longitude : -0,953</p>",
        "<p>GPS : 47.432° N, 0.953° O</p>",
        '<a href="https://www.google.com/maps/dir/?api=1&destination=47.432%2C-0.953">Y aller</a>',
        '<a href="https://www.google.fr/maps/place/Halle/@47.1,-0.1,9z/data=!3d47.432!4d-0.953">Plan</a>',
        '<iframe src="https://www.google.com/maps/embed?pb=!1d27!2d-0.953!3d47.432"></iframe>',
        '<iframe src="https://www.openstreetmap.org/export/embed.html?bbox=1&marker=47.432,-0.953"></iframe>',
        '<a href="https://www.openstreetmap.org/?mlat=47.432&mlon=-0.953">Plan</a>',
    ],
)
def test_a_position_is_kept_with_its_evidence(markup):
    found = captured(markup, footer='<div data-lat="48.85" data-lng="2.35"></div>')
    assert found.position == (47.432, -0.953)
    assert "432" in found.position_evidence


@pytest.mark.parametrize(
    ("main", "footer"),
    [
        ("", MAP),
        (MAP, MAP),
        (MAP, '<a href="https://maps.google.com/?q=47.432,-0.953">Nous trouver</a>'),
        (MAP + MAP.replace("47.", "46."), ""),
        ('<div data-lat="0.00" data-lng="0.00"></div>', ""),
        ('<div data-lat="147.43" data-lng="0.95"></div>', ""),
        ('<a href="https://shop.example/?q=47.432,0.953">Prix</a>', ""),
    ],
)
def test_no_position_is_kept_unless_it_is_the_contents_only_one(main, footer):
    assert captured(main, footer).position is None


@given(st.floats(1, 90), st.floats(-180, 180))
def test_a_position_survives_storage(latitude, longitude):
    found = captured(f"<p>Latitude {latitude:.5f} Longitude {longitude:.5f}</p>")
    stored = Capture.model_validate_json(found.model_dump_json())
    assert stored.position == pytest.approx((latitude, longitude), abs=1e-5)


def test_a_capture_without_position_or_scan_is_stored_as_before_those_existed():
    assert not {"position", "position_evidence", "scanned"} & set(captured("").model_dump())
