"""Ways of laying out a date, a place and a booking that are common on French sites."""

import pytest

from tests.events.pages import page, read, values

DAY = "Samedi 6 mars 2027 à 20h"


@pytest.mark.parametrize(
    ("day", "expected"), [("vendredi 26 août", "2016-08-26"), ("10 septembre", "2016-09-10")]
)
def test_a_page_headed_by_its_day_takes_the_year_and_town_of_its_festival(server, day, expected):
    html = (
        f"<title>Ondes - {day}</title><div>{day}</div><div>22:00</div><div>Ada, Basile</div>"
        "<footer>Musiques de nuit 2 au 18 septembre 2016 Nantes</footer>"
    )
    assert values(read(server, html), "title", "start_date", "city") == [("Ada, Basile", expected, "Nantes")]


def test_a_page_that_leaves_out_its_body_tag_is_read(server):
    html = f"<title>Brumes</title><main><h1>Brumes</h1><p>{DAY}</p></main>"
    assert values(read(server, html), "start_date") == [("2027-03-06",)]


def test_a_site_is_known_by_its_title_and_the_address_above_its_menu(server):
    html = (
        "<title>Brumes - Musée du Sel</title><p>3 rue Haute, 37210 Vouvray</p><nav><a href=/a>Voir</a></nav>"
        f"<h1>Brumes</h1><p>{DAY}</p>"
    )
    assert values(read(server, html), "venue", "city") == [("Musée du Sel", "Vouvray")]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["16-18 mars 2027"], ("2027-03-16", None, "2027-03-18")),
        (["Les 5/6 mars 2027"], ("2027-03-05", None, "2027-03-06")),
        (["Du 06/03/2027 à 10:00 au 07/03/2027 à 18:00"], ("2027-03-06", "10:00", "2027-03-07")),
        (
            ["6 mars > 4 avril 2027", "Vernissage le vendredi 5 mars à 18h"],
            ("2027-03-06", None, "2027-04-04"),
        ),
    ],
)
def test_a_range_keeps_its_own_first_day_and_time(server, lines, expected):
    assert values(read(server, page(*lines)), "start_date", "start_time", "end_date") == [expected]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["Le Silo", "Rue du Stade", "37210 Vouvray"], ("Le Silo", "Vouvray")),
        (["Le Silo, Angers"], ("Le Silo", "Angers")),
        (["Le Silo", "Orléans"], ("Le Silo", "Orléans")),
        (["Lieu(x)", "Le Silo", "Commune : Rillé"], ("Le Silo", "Rillé")),
        (["Espace Ravel à Chançay"], ("Espace Ravel", "Chançay")),
        (["Contact", "Espace Ravel", "Avenue Foch", "37400 Amboise"], ("Espace Ravel", "Amboise")),
        (["📍 Salle Ravel 💶 Gratuit"], ("Salle Ravel", None)),
        (["Opéra de Lyon"], ("Opéra de Lyon", "Lyon")),
        (["Église Saint-Denis"], ("Église Saint-Denis", None)),
    ],
)
def test_a_place_is_read_with_or_without_a_postcode(server, lines, expected):
    assert values(read(server, page(DAY, *lines)), "venue", "city") == [expected]


@pytest.mark.parametrize(("place", "town"), [("Salle Ravel", "Chançay"), ("Salle Ravel, Noizay", "Noizay")])
def test_a_town_halls_event_is_in_its_town_unless_it_says_otherwise(server, place, town):
    html = page(DAY, place, head="<title>Brumes | Mairie de Chançay</title>")
    assert values(read(server, html), "city") == [(town,)]


@pytest.mark.parametrize(
    ("heading", "line"),
    [
        ("Appel à projets", DAY),
        ("[Vidéo] Brumes", DAY),
        ("Brumes", "La date limite de dépôt des dossiers est le 6 mars 2027 à 15h."),
        ("Le 14 juillet 1789", "Un livre sur cette journée."),
    ],
)
def test_calls_reports_and_history_are_not_events(server, heading, line):
    assert read(server, page(line, heading=heading)).discarded


@pytest.mark.parametrize(
    ("line", "url"),
    [
        ("Inscriptions sur https://places.example/12.", "https://places.example/12"),
        ('Réservez votre place <a href="https://places.example/12">ici</a>', "https://places.example/12"),
        ('<a href="/lettre">Inscription à la newsletter</a>', None),
    ],
)
def test_the_booking_link_follows_a_word_for_booking(server, line, url):
    assert values(read(server, page(DAY, line)), "booking_url") == [(url,)]


def test_the_description_is_whole_and_leaves_out_practical_notes(server):
    prose = ["La fanfare revient enfin au village !", "Elle rapporte de sa tournée douze airs nouveaux. " * 2]
    html = page(DAY, *prose, "Renseignements auprès du secrétariat de la mairie.")
    assert values(read(server, html), "description") == [("\n".join(prose).strip(),)]
