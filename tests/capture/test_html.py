import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glaneur.capture.content import Raw
from glaneur.capture.html import capture_html
from glaneur.errors import CaptureError

URL = "https://lagrange.example/saison/brumes"
PAGE = """<html lang="fr-FR"><head><title>Brumes | La Grange</title><script>var token = "a1"</script></head>
<body><header><a href="/"><img src="/img/logo.png"></a><h1>La Grange</h1>
<nav><a href="/saison">Saison</a> <a href="/contact">Nous écrire</a></nav></header>
<div class="cookie-banner">Nous utilisons des traceurs.</div>
<div class="intro"><h2>Brumes</h2></div>
<main><img src="data:image/gif;base64,R0" data-src="../img/brumes.jpg">
<p>Une fanfare traverse le marais, de nuit.</p><p style="display:none">Complet</p></main>
<aside><p><s>vendredi 5 mars</s> samedi 6 mars, 20h30</p><a href="https://billets.example/7">Réserver</a></aside>
<section><h2>Vous aimerez aussi</h2><p>Bal d'avril, 4 avril</p><img src="/img/bal.jpg"></section>
<footer><p>3 rue Basse</p><p>37210 Vouvray</p><p>Mentions légales</p></footer></body></html>"""


def capture(page):
    return capture_html(Raw(page.encode(), URL))


def test_the_pages_own_content_is_kept_and_the_site_dropped():
    found = capture(PAGE)
    assert (found.heading, found.site_name, found.language) == ("Brumes", "La Grange", "fr-fr")
    assert found.text.split("\n") == [
        "Brumes",
        "Une fanfare traverse le marais, de nuit.",
        "samedi 6 mars, 20h30",
        "Réserver",
        "3 rue Basse",
        "37210 Vouvray",
    ]
    assert found.images == ["https://lagrange.example/img/brumes.jpg"]
    assert found.links == {"https://billets.example/7": "Réserver"}


def test_a_change_of_script_or_menu_changes_no_capture():
    assert capture(PAGE.replace("a1", "b2").replace("Nous écrire", "Contact")) == capture(PAGE)


def test_teasers_are_dropped_without_the_details_beside_them():
    teaser = '<li><h3><a href="/saison/{0}">Autre {0}</a></h3><p>{0} juin</p></li>'
    teasers = teaser.format(1) + teaser.format(2)
    page = f"<h1>Brumes</h1><p>Fanfare</p><p>1 h</p><div><p>6 mars</p><ul>{teasers}</ul></div>"
    assert capture(page).body == "Brumes\nFanfare\n1 h\n6 mars"


@pytest.mark.parametrize(
    ("markup", "first"),
    [
        ('<img srcset="/s.jpg 300w,/l.jpg 900w">', "/l.jpg"),
        ("""<div style="background-image: url('/fond.jpg')"></div>""", "/fond.jpg"),
        ('<img src="/puce.png" width="16"><noscript><img src="/vraie.jpg"></noscript>', "/vraie.jpg"),
        ('<meta property="og:image" content="/site.jpg"><img src="/affiche.jpg">', "/affiche.jpg"),
        ('<meta property="og:image" content="/b.jpg"><img src="/a.jpg"><img src="/b-300x200.jpg">', "/b.jpg"),
        ('<meta property="og:image" content="/logo-carre.png">', None),
    ],
)
def test_the_first_image_is_the_real_illustration(markup, first):
    images = capture(f"<h1>Brumes</h1>{markup}").images
    assert images[:1] == ([f"https://lagrange.example{first}"] if first else [])


def test_a_long_page_is_abridged_visibly_and_keeps_its_facts():
    story = "".join(
        f"<p>Chapitre {'très ' * n}long de la vie du groupe, raconté par ses amis.</p>" for n in range(8, 60)
    )
    found = capture(f"<h1>Brumes</h1>{story}<p>Le 6 mars à 20h30, 9 €</p>")
    assert len(found.text) < 1500
    assert "[…]" in found.text
    assert found.text.endswith("Le 6 mars à 20h30, 9 €")
    assert found.body.count("Chapitre") == 52


def test_json_ld_and_microdata_are_read_and_broken_json_skipped():
    found = capture(
        """<script type="application/ld+json">{"@graph": [{"@type": "Event",
        "name": "A &amp; B\\u0000\\ud800", "dateModified": "2027-01-01", "size": NaN}]};</script>
        <script type="application/ld+json">{"a":</script>
        <div itemscope itemtype="https://schema.org/MusicEvent"><a itemprop="name" href="/b">Bal</a>
        <p itemprop="location" itemscope itemtype="https://schema.org/Place"><b itemprop="name">Halle</b></p>
        <time itemprop="startDate" datetime="2027-03-06">samedi</time></div>"""
    )
    place = {"@type": "Place", "name": "Halle"}
    assert found.structured == [
        {"@type": "Event", "name": "A & B", "size": None},
        {"@type": "MusicEvent", "name": "Bal", "location": place, "startDate": "2027-03-06"},
    ]


def test_a_saved_file_takes_the_address_that_it_gives_itself():
    page = b'<link rel="canonical" href="https://a.example/x/"><h1>Bal</h1><img src="bal.jpg">'
    assert capture_html(Raw(page, "file:///saved.html")).images == ["https://a.example/x/bal.jpg"]


def test_a_deeply_nested_page_is_read_whole():
    assert capture("<div>" * 1500 + "<h1>Bal</h1>Le 6 mars").text == "Bal\nLe 6 mars"


PIECES = [
    *(
        "<h1>",
        "</h1>",
        "<a href='",
        "'>",
        "</a>",
        "<li>",
        "<footer>",
        "<nav>",
        "<title>",
        "</title>",
        "<img srcset='",
    ),
    *(
        "<div itemscope>",
        "<p itemprop=name>",
        "<script type='application/ld+json'>",
        '{"name": "',
        '"}',
        "</script>",
    ),
    *(
        "&#0;",
        "&#xD800;",
        "\\u0000",
        "<base href='",
        "//[",
        "</html>",
        "<svg>",
        "<div hidden>",
        "</div>",
        "À voir aussi",
    ),
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=25))
def test_any_markup_gives_a_capture_that_jsonb_can_hold(pieces):
    with suppress(CaptureError):
        found = capture("<body>" + "".join(pieces))
        stored = json.dumps(found.model_dump(), ensure_ascii=False, allow_nan=False).encode()
        assert b"\\u0000" not in stored.replace(b"\\\\", b"")
        assert all(url.startswith("http") for url in (*found.images, *found.links))


def test_the_end_of_the_title_names_the_site_unless_the_heading_holds_it():
    page = "<title>Bal | Théâtre Écho</title><h1>Bal</h1><footer>Théâtre Écho, 37210 Vouvray</footer>"
    assert capture(page).site_name == "Théâtre Écho"
    assert capture(page.replace("<h1>Bal", "<h1>Bal | Théâtre Écho")).site_name == ""
