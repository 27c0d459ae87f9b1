import pytest
from hypothesis import given
from hypothesis import strategies as st

from glaneur.datasets.events.formats.rows import read_values, values_of
from glaneur.datasets.importing import Conventions
from glaneur.extract.reading import Context
from tests.formats.partner import Partner
from tests.navigator import NOW

STATUSES = {
    "withheld": "Brouillon, Privé, PRIVÉE, Supprimé, Supprimée hier, Non publié, draft, trash, À valider, "
    "Soirée privée, Privé (billets sur invitation), Confirmé - privé",
    "cancelled": "Déprogrammé, Annulé : billet retiré de la vente, "
    "Annulation, Annulation météo, "
    "Annulé (pluie), EventCancelled, https://schema.org/EventCancelled",
    "postponed": "Ajournée, Report, Reporté en attente de date",
    "sold_out": "Complet, sold_out",
    "scheduled": "Non annulé, not cancelled, Non supprimé, Confirmée, Publié, EventScheduled, Maintenu",
    "flagged": "Ouvert au public et au privé, Parking privé, "
    "Zorglub, À confirmer, Annulé si pluie, Annulation possible, 3",
}


def read(**cells):
    values = values_of({"titre": "Bal", "date": "5 mars 2027", **cells})
    return read_values(values, "", Context(NOW), Conventions()).records


def standing(**cells):
    records = read(**cells)
    return "withheld" if not records else "flagged" if records[0].flags else records[0].fields["status"]


@pytest.mark.parametrize(("expected", "words"), STATUSES.items())
def test_the_column_of_statuses(expected, words):
    assert {word: standing(statut=word) for word in words.split(", ")} == dict.fromkeys(
        words.split(", "), expected
    )


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({"statut": "Confirmé", "Visibilité": "Privée"}, "withheld"),
        ({"statut": "Confirmé", "Visibilité": "Publique"}, "scheduled"),
        ({"Publié": "non"}, "withheld"),
        ({"Publié le": "2027-01-01", "Private": False}, "scheduled"),
        ({"deleted": True}, "withheld"),
        ({"titre": "[Brouillon] Bal"}, "withheld"),
        ({"titre": "Vie privée", "lieu": "Jardin privé", "tarif": "Tarif complet 12 €"}, "scheduled"),
        ({"Annulation": "Annulé"}, "cancelled"),
        ({"Annulé": "Non annulé"}, "scheduled"),
        ({"Complet": "oui"}, "sold_out"),
        ({"heure": "Cancelled"}, "cancelled"),
        ({"heure": "20h30 annulé"}, "cancelled"),
        ({"lieu": "ANNULÉ"}, "cancelled"),
        ({"date": "5 mars 2027 (reporté)"}, "postponed"),
        ({"date": "5 mars, reporté au 12 avril 2027"}, "scheduled"),
        ({"date": "5 et 12 mars 2027", "heure": "annulé"}, "cancelled"),
        ({"heure": "15h et 20h (complet)"}, "flagged"),
    ],
)
def test_a_status_in_another_cell(cells, expected):
    assert standing(**cells) == expected


def test_an_unknown_status_and_a_draft_are_said():
    partner = Partner()
    partner.send([";Bal;2027-03-05;;;Zorglub", ";Loto;un jour;;;Brouillon"])
    assert "'Zorglub' (line 2)" in partner.notes[0]
    assert partner.notes[1].endswith("line 3.")


@given(st.integers(1, 99_999), st.sampled_from(["{:.4E}", "{:.4e}", "{:.4e} €"]), st.sampled_from(".,"))
def test_a_price_may_have_an_exponent(cents, form, point):
    assert read(tarif=form.format(cents / 100).replace(".", point))[0].fields["price_min"] == cents / 100
