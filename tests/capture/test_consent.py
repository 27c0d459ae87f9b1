import pytest

from glaneur.capture.content import Raw
from glaneur.capture.html import capture_html

EVENT = "<h1>Loto</h1><p>Le 14 mars à 14h</p>"
PLEA = (
    "<h2>Votre vie privée compte</h2><p>Des traceurs nous servent à mesurer l'audience.</p>"
    "<p>La publicité vous offre un accès gratuit, et votre choix est gardé six mois.</p>"
)


def body(markup):
    return capture_html(Raw(f"<title>Loto</title><body>{markup}".encode(), "https://a.example/loto")).body


@pytest.mark.parametrize(
    "banner",
    [
        f'<div id="cmplz-container">{PLEA * 5}</div>',
        f'<div class="cookie-banner">{PLEA * 5}</div>',
        '<div id="cookies"><p>Un petit gâteau ?</p><button>Tout accepter</button></div>',
        f'<div class="fixed">{PLEA}<button>Tout accepter</button><button>Refuser</button></div>',
        f'<div><div>{PLEA}</div><p><a href="#">Accepter</a> <a href="#">Paramétrer</a></p></div>',
        "<div><p>We use cookies to improve your experience.</p><button>Close</button></div>",
        "<div><p>Diese Website setzt Cookies für die Statistik.</p><button>Alle akzeptieren</button></div>",
    ],
)
@pytest.mark.parametrize("page", ["{0}<main>{1}</main>", "<main>{1}{0}</main>", "<div>{1}{0}</div>"])
def test_a_consent_banner_is_dropped(banner, page):
    assert body(page.format(banner, EVENT)) == "Loto\nLe 14 mars à 14h"


@pytest.mark.parametrize(
    "markup",
    [
        '<div class="atelier-cookies"><p>Gardé : venez faire des cookies.</p></div>',
        "<div><p>Gardé : nous utilisons des cookies au beurre.</p><button>J'accepte</button></div>",
        '<section id="rgpd"><p>Gardé : cookies, traceurs et publicité, que sait-on de vous ?</p></section>',
        "<div><p>Gardé : traceurs et publicité, le 3 avril à 18h.</p><button>J'accepte</button></div>",
        f"<div><p>Gardé : une fanfare.</p><div>{PLEA}<button>Refuser</button></div></div>",
    ],
)
def test_content_about_cookies_or_privacy_is_kept(markup):
    assert "Gardé" in body(f"<main>{EVENT}{markup}</main>")


def test_a_wrapper_named_for_its_banner_is_kept():
    assert body(f'<div class="cookie-consent-open">{EVENT}</div>') == "Loto\nLe 14 mars à 14h"
