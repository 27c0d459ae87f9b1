import pytest

from tests.events.pages import page, read


def flagged(reading):
    return [flag.partition(":")[0] for flag in reading.records[0].flags]


@pytest.mark.parametrize(
    ("lines", "fields"),
    [
        (["Samedi 6 mars 2027 à 20h", "Tarif : 9 €"], []),
        (["Lundi 6 mars 2027 à 20h"], ["start_date"]),
        (["Le 20 juillet à 20h"], ["start_date"]),
        (["Samedi 6 mars", "Gratuit pour les moins de 10 ans"], ["price_min"]),
        (["Samedi 6 mars", *"abcde", "Soupe 18h", "Jeux 16h", "Lampions 21h", "Feu 23h"], ["start_time"]),
        (["Annulé", "Samedi 6 mars à 20h", "Dimanche 7 mars à 17h"], ["status"]),
    ],
)
def test_what_stays_doubtful_is_flagged_by_its_field(server, lines, fields):
    assert flagged(read(server, page(*lines))) == fields


def test_structured_data_that_the_text_contradicts_is_flagged(server):
    marked = {"@type": "Event", "name": "Brumes", "startDate": "2027-02-01"}
    assert flagged(read(server, page("Samedi 6 mars 2027", marked=marked))) == ["start_date"]
