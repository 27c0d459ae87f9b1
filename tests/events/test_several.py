import pytest

from tests.capture.pdfs import pdf
from tests.events.pages import page, read, values

TWO = (
    "Lieu : Salle Ravel",
    "<h2>Contes du soir</h2>Samedi 6 mars à 18h<br>Gratuit",
    "<h2>Bal folk</h2>Samedi 6 mars à 18h<br>Lieu : Grange Rouge<br>Tarif : 9 €",
)


def test_each_event_has_its_own_title_place_and_price(server):
    reading = read(server, page(*TWO, heading="Le printemps au village"))
    assert values(reading, "title", "start_time", "venue", "price_min") == [
        ("Bal folk", "18:00", "Grange Rouge", 9),
        ("Contes du soir", "18:00", "Salle Ravel", 0),
    ]


def test_lines_in_bold_head_events_too(server):
    lines = ("<b>Samedi 6 mars : Loto</b>", "À 14h", "<b>Dimanche 7 mars : Bal folk</b>", "À 15h")
    assert values(read(server, page(*lines)), "title", "start_date", "start_time") == [
        ("Loto", "2027-03-06", "14:00"),
        ("Bal folk", "2027-03-07", "15:00"),
    ]


def test_a_programme_in_a_pdf_gives_each_of_its_events(server):
    lines = (("Printemps", 30), ("Loto", 16), "Samedi 6 mars à 14h", ("Bal", 16), "Dimanche 7 mars à 15h")
    assert values(read(server, pdf(*lines)), "title", "start_time") == [("Loto", "14:00"), ("Bal", "15:00")]


def test_an_event_with_its_own_date_is_not_split_into_its_programme(server):
    assert values(read(server, page("Du 6 au 7 mars 2027", *TWO)), "title") == [("Brumes",)]


@pytest.mark.parametrize(
    "headings", [("Le spectacle", "Bal folk"), ("Tours", "Blois"), ("Salle Ravel", "Théâtre Écho")]
)
def test_rubrics_and_the_stops_of_a_tour_are_not_events(server, headings):
    lines = (f"<h2>{headings[0]}</h2>Samedi 6 mars à 18h", f"<h2>{headings[1]}</h2>Lundi 8 mars à 20h")
    assert set(values(read(server, page(*lines)), "title")) == {("Brumes",)}


@pytest.mark.parametrize("heading", ["Agenda", "Mars 2027", "Catégorie : concerts"])
def test_a_listing_is_no_event(server, heading):
    assert read(server, page(*TWO, heading=heading)).discarded
