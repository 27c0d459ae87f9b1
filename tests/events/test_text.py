"""What code makes of a page's text, with a model that quotes nothing."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.events.pages import page, read, values

WHEN = "Samedi 6 mars à 20h30"


@pytest.mark.parametrize(
    ("lines", "sittings"),
    [
        (["Publié le 2 décembre 2019", "Rendez-vous le 5 janvier à 15h."], ["2020-01-05 15:00"]),
        (["4 janvier 2027", "La chorale chante le 6 mars."], ["2027-03-06"]),
        (
            ["Inscription avant le 1er mars.", "Sortie le samedi 6 mars, départ à 9h, retour à 18h."],
            ["2027-03-06 09:00"],
        ),
        (["Sa 06.03.2027", "Einlass 19:00", "Beginn 20:00"], ["2027-03-06 20:00"]),
        (["Saturday, March 6", "7pm doors, 8pm show"], ["2027-03-06 20:00"]),
        (["Saturday, March 6", "Doors open at 7pm"], ["2027-03-06 19:00"]),
        (["Samedi 6 mars", "Durée 1h20", "Billetterie ouverte de 14h à 18h"], ["2027-03-06"]),
        (
            ["Samedi 6 mars", *(f"Avec l'artiste {n}" for n in "ABCDEF"), "Horaire : 21h"],
            ["2027-03-06 21:00"],
        ),
        (["20h30", "Samedi 6 mars"], ["2027-03-06 20:30"]),
        (["Samedi 6 mars à 15h et 20h30"], ["2027-03-06 15:00", "2027-03-06 20:30"]),
        (["Les 5, 6 et 7 mars à 20h"], ["2027-03-05 20:00", "2027-03-06 20:00", "2027-03-07 20:00"]),
        (["Samedi 6 mars à 20h et dimanche 7 mars à 16h"], ["2027-03-06 20:00", "2027-03-07 16:00"]),
        (
            ["Sat 6 Mar", "14:00 18:30", "Sun 7 Mar", "16:00"],
            ["2027-03-06 14:00", "2027-03-06 18:30", "2027-03-07 16:00"],
        ),
        (
            ["Ven. 5 mars 20h", "Réserver mes places", "Sam. 6 mars 18h", "Réserver mes places"],
            ["2027-03-05 20:00", "2027-03-06 18:00"],
        ),
        ([WHEN, "Prochain rendez-vous de la fanfare", "Samedi 3 avril à 18h"], ["2027-03-06 20:30"]),
        ([WHEN, "Le spectacle est reporté au samedi 3 avril à 18h."], ["2027-04-03 18:00"]),
        (["Lundi 1er mars à 20h", "Album sorti le 12 février 2027."], ["2027-03-01 20:00"]),
    ],
)
def test_each_stated_sitting_is_a_record_and_no_other_date_is(server, lines, sittings):
    found = values(read(server, page(*lines)), "start_date", "start_time")
    assert [" ".join(filter(None, one)) for one in found] == sittings


@pytest.mark.parametrize(
    ("lines", "hours"),
    [
        (["Du 6 mars au 4 avril, de 10h à 18h"], "10:00-18:00"),
        (["Mar 6", "Apr 4"], None),
        (["Début : 06/03/2027", "Fin : 04/04/2027"], None),
    ],
)
def test_a_range_is_one_event(server, lines, hours):
    found = values(read(server, page(*lines)), "start_date", "end_date", "opening_hours")
    assert found == [("2027-03-06", "2027-04-04", hours)]


@pytest.mark.parametrize(
    ("line", "price"),
    [
        ("Plein tarif 12 €, réduit 8,50 €", (8.5, 12, False)),
        ("Entrée libre", (0, 0, True)),
        ("Gratuit, sur inscription", (0, 0, True)),
        ("Eintritt frei", (0, 0, True)),
        ("Free and open to the public", (0, 0, True)),
        ("6 €, gratuit pour les moins de 10 ans", (6, 6, False)),
        ("Tickets $20 + $3 booking fee", (20, 20, False)),
        ("Entrée payante", (None, None, None)),
        ("Free – $20", (0, 20, False)),
        ("Entrée libre, crêpes 2 €", (0, 0, True)),
        ("Free for children under ten", (None, None, None)),
        ("Parking gratuit", (None, None, None)),
        ("Feel free to bring a smoke-free friend", (None, None, None)),
        (
            "L'an dernier, la soirée a permis de reverser 900 € à une association de la commune.",
            (None, None, None),
        ),
    ],
)
def test_free_means_free_for_all(server, line, price):
    assert values(read(server, page(WHEN, line)), "price_min", "price_max", "is_free") == [price]


@pytest.mark.parametrize(
    ("lines", "place"),
    [
        (["Lieu : Le Hangar, 3 rue Basse, 37210 Vouvray"], ("Le Hangar", "Vouvray")),
        (["Le Hangar", "3 rue Basse", "37210 Vouvray"], ("Le Hangar", "Vouvray")),
        (["Où ?", "Salle Ravel - Amboise"], ("Salle Ravel", "Amboise")),
        (["La fanfare joue à l'église Saint-Denis, à Amboise."], ("église Saint-Denis", "Amboise")),
        (["Venez nombreux à la salle des fêtes de Noizay !"], ("salle des fêtes de Noizay", "Noizay")),
        (["Location: Old Loft, 12 Mill Street, Salem, OR 97301"], ("Old Loft", "Salem")),
        (["Ort: Alte Mälzerei, Seestraße 4, 10115 Berlin"], ("Alte Mälzerei", "Berlin")),
        (["Organisateur", "Les Amis du Val", "3 rue Basse", "37210 Vouvray"], (None, None)),
        (["Un hommage à Brassens."], (None, None)),
        (["📍 Au café Le Zinc, 12 rue Neuve à Tours"], ("café Le Zinc", "Tours")),
        (["Lieu", "Parc du Lac", "Amboise, 37400 France"], ("Parc du Lac", "Amboise")),
    ],
)
def test_the_place_comes_from_a_label_an_address_or_a_kind_of_place(server, lines, place):
    assert values(read(server, page(WHEN, *lines)), "venue", "city") == [place]


@pytest.mark.parametrize(
    ("site", "place"),
    [("Théâtre La Grange", ("Théâtre La Grange", "Vouvray")), ("Les Amis du Val", (None, None))],
)
def test_the_footer_places_an_event_only_on_a_venues_site(server, site, place):
    html = page(
        WHEN, head=f'<meta property="og:site_name" content="{site}">', footer="3 rue Basse, 37210 Vouvray"
    )
    assert values(read(server, html), "venue", "city") == [place]


@pytest.mark.parametrize(
    ("lines", "place"),
    [
        ([], ("La Grange", "3 rue Basse", "Vouvray")),
        (["Lieu : Salle Ravel"], ("Salle Ravel", None, "Vouvray")),
        (["Lieu : Salle Ravel, 37400 Amboise"], ("Salle Ravel", None, "Amboise")),
    ],
)
def test_the_connector_fills_only_what_the_page_leaves_out(server, lines, place):
    reading = read(
        server, page(WHEN, *lines), "Europe/Paris", venue="La Grange", address="3 rue Basse", city="Vouvray"
    )
    assert values(reading, "venue", "address", "city") == [place]
    assert reading.records[0].evidence["timezone"] == {"from": "connector", "quote": "Europe/Paris"}


@pytest.mark.parametrize(
    ("lines", "statuses"),
    [
        ([WHEN, "ANNULÉ"], ["cancelled"]),
        ([WHEN, "Complet"], ["sold_out"]),
        ([WHEN, "Concert reporté à une date ultérieure"], ["postponed"]),
        ([WHEN, "En cas de pluie, il sera annulé.", "Programme complet"], ["scheduled"]),
        ([f"{WHEN} - complet", "Dimanche 7 mars à 16h"], ["sold_out", "scheduled"]),
    ],
)
def test_a_notice_sets_the_status_of_its_own_sitting(server, lines, statuses):
    assert [status for (status,) in values(read(server, page(*lines)), "status")] == statuses


def test_the_title_loses_its_date_and_the_other_details_are_read(server):
    story = "Une fanfare traverse le marais de nuit, et invite tous ceux qu'elle croise à la suivre au bal."
    lines = (
        story,
        "Dès 6 ans",
        "Réservation au 02 00 00 00 00",
        '<a href="/b">Billetterie</a>',
        "© Lou Martin",
    )
    reading = read(server, page(*lines, heading=f"Concert Brumes - {WHEN}"))
    names = ("title", "category", "description", "audience", "booking_contact", "booking_url", "image_credit")
    assert values(reading, *names) == [
        (
            "Concert Brumes",
            "concert",
            story,
            "Dès 6 ans",
            "02 00 00 00 00",
            "https://lagrange.example/b",
            "Lou Martin",
        )
    ]


@pytest.mark.parametrize(
    "html",
    [
        page("Notre histoire commence en 1987."),
        page("Publié le 4 janvier 2027", "Le bureau a été renouvelé."),
        page("Du 1er au 15 août", heading="Fermeture estivale"),
        page("Le nouveau règlement du port entre en vigueur le 1er mars, pour tous les bateaux."),
        page(
            "Publié le 8 janvier 2027",
            "Le 12 décembre, la soirée a réuni cent personnes autour de la fanfare.",
        ),
        page("Bal", WHEN, "Conte", "Samedi 3 avril à 18h", heading="Agenda"),
    ],
)
def test_a_page_that_is_no_event_is_discarded_with_a_reason(server, html):
    reading = read(server, html)
    assert not reading.records
    assert reading.discarded


WORDS = (
    "samedi|6 mars|7/3/27|29 février|au|et|20h|8 pm|9 €|gratuit|Lieu :|Salle Ravel|37210 Vouvray|"
    "3 rue Basse|<br>|reporté au|Fin :|à"
)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(WORDS.split("|")), max_size=14).map(" ".join), st.booleans())
def test_any_page_gives_ordered_records_with_evidence_or_a_reason(server, text, in_heading):
    reading = read(server, page(text, heading=text if in_heading else "Brumes"))
    parts = [(day, at or "") for day, at in values(reading, "start_date", "start_time")]
    assert parts == sorted(set(parts))
    assert bool(parts) != bool(reading.discarded)


def test_markup_names_the_place_and_the_title_follows_a_heading_that_is_a_date(server):
    html = page("20h30", '<a class="event-venue">le Hangar</a>', "Brumes", heading="samedi 6 mars")
    assert values(read(server, html), "title", "venue") == [("Brumes", "le Hangar")]


def test_a_price_on_one_row_of_a_timetable_is_not_that_of_every_sitting(server):
    html = page("Sat 6 Mar", "14:00", "Sun 7 Mar", "16:00", "Mon 8 Mar", "18:00 £5 Monday")
    assert values(read(server, html), "price_min") == [(None,)] * 3
