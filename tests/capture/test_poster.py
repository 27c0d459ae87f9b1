import pytest

from glaneur.capture.content import Raw
from glaneur.capture.html import capture_html

SITE = "https://lagrange.example"
PICTURE = '<img src="/loto.png">'


def poster_of(main, head=""):
    page = f"<head>{head}</head><body><main><h1>Loto</h1>{main}</main><footer><img src=/ville.png></footer>"
    return capture_html(Raw(page.encode(), f"{SITE}/loto")).poster


@pytest.mark.parametrize(
    ("main", "head"),
    [
        (PICTURE, ""),
        (f"<p>Publié le 3 janvier 2027</p>{PICTURE}<p>Venez nombreux !</p>", ""),
        (f"<p>3 janvier 2027</p>{PICTURE}", '<meta property="article:published_time" content="2027-01-03">'),
        ('<a href="/loto.png"><img src="/loto-212x300.png"></a>', ""),
        ('<img src="/petit.png" srcset="/petit.png 300w, /loto.png 1200w">', ""),
    ],
)
def test_a_page_with_only_a_picture_names_its_largest_version_as_its_poster(main, head):
    assert poster_of(main, head) == f"{SITE}/loto.png"


@pytest.mark.parametrize(
    ("main", "head"),
    [
        (f"{PICTURE}<p>Le 6 mars</p>", ""),
        (f"{PICTURE}<p>06/03 à 14h</p>", ""),
        (f"{PICTURE}<p>{'Une longue histoire. ' * 30}</p>", ""),
        (
            PICTURE,
            '<script type="application/ld+json">{"@type": "Event", "startDate": "2027-03-06"}</script>',
        ),
        ('<img src="/logo.png">', '<meta property="og:image" content="/mairie.png">'),
    ],
)
def test_a_page_with_text_or_with_no_picture_of_its_own_has_no_poster(main, head):
    assert poster_of(main, head) == ""
