"""Streets, postcodes and the towns beside them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glaneur.datasets.events.addresses import find_address, is_street
from tests.events.test_gazetteer import COMMUNES

PIECES = ["37300", "1000", " ", ", ", "\n", "(", "Tours", "3 rue ", "Haute", "OR", "Cedex", "-", "à", "CH-"]


def found(text):
    address = find_address(text)
    return tuple(address[name].value if name in address else None for name in ("postcode", "city"))


@pytest.mark.parametrize(
    ("text", "postcode", "city"),
    [
        ("37300 Joué-lès-Tours Tél. 02 47 00 00 00", "37300", "Joué-lès-Tours"),
        ("37530 NAZELLES-NÉGRON Entrée Libre", "37530", "NAZELLES-NÉGRON"),
        ("75011 Paris France", "75011", "Paris"),
        ("37700 Saint Pierre des Corps Billetterie", "37700", "Saint Pierre des Corps"),
        ("37 210 vouvray", "37210", "vouvray"),
        ("3 rue Haute\n37210\nVouvray\nContact", "37210", "Vouvray"),
        ("CS 70001 37032 Tours Cedex 1", "37032", "Tours"),
        ("Salle Ravel, La Ville-aux-Dames (37700)", "37700", "La Ville-aux-Dames"),
        ("37540 Saint-Cyr Tél", "37540", "Saint-Cyr"),
        ("37210 Les Patys", "37210", "Les Patys"),
        ("Am Markt 3, 01234 Kleindorf", "01234", "Kleindorf"),
        ("10115 Berlin Eintritt frei", "10115", "Berlin"),
        ("Rue Haute 12, 1000 Bruxelles", "1000", "Bruxelles"),
        ("CH-2000 Neuchâtel", "2000", "Neuchâtel"),
        ("1 Main Street, Salem, OR 97301", "97301", "Salem"),
        ("Hall, 10409 Snyder Ln, Rohnert Park, CA 94928", "94928", "Rohnert Park"),
        ("9830 Lorain Avenue", None, None),
        ("Leeds LS1 4AP", "LS1 4AP", "Leeds"),
        ("3 rue Haute à Vouvray", None, "Vouvray"),
        ("Déjà 15000 Spectateurs", None, None),
        ("Plus de 99999 Visiteurs", None, None),
        ("Dossier 12345", None, None),
        ("Mairie, BP 30123", None, None),
        ("6 mars 2027 Bruxelles", None, None),
        ("37210\nContact", None, None),
    ],
)
def test_a_postcode_gives_its_town_and_another_number_none(text, postcode, city):
    assert found(text) == (postcode, city)


@pytest.mark.parametrize(
    "street", ["12 bis rue Haute", "4 rue du 8 Mai 1945", "Allée des Lilas", "Calle Mayor, 5"]
)
def test_the_street_is_taken_whole(street):
    assert find_address(f"Salle Ravel, {street}, 37210 Vouvray")["address"].value == street


@pytest.mark.parametrize(
    "name",
    [
        *("12 rue Haute", "Rue des Lilas", "1 place de la Mairie, Tours", "Place du Marché 3", "100 Main St"),
        *("Main Street", "Hauptstraße 5", "Berliner Straße", "Calle Mayor"),
    ],
)
def test_an_address_is_a_street(name):
    assert is_street(name)


@pytest.mark.parametrize(
    "name",
    [
        *("Place de la Mairie", "Parvis de l'église", "Place du 14 Juillet", "Salle Ravel, 3 rue Haute", ""),
        *("Théâtre de la Rue", "54 Main Street Theatre", "100 Club", "Marktplatz", "Cours Florent"),
    ],
)
def test_a_place_is_no_street(name):
    assert not is_street(name)


@given(COMMUNES.filter(lambda town: town.postcodes), st.sampled_from([" ", "\n", ", "]))
def test_each_commune_ends_where_its_name_does(town, gap):
    postcode = town.postcodes[0]
    assert found(f"3 rue Haute, {postcode}{gap}{town.name} Entrée Libre") == (postcode, town.name)


@given(st.text() | st.lists(st.sampled_from(PIECES)).map("".join))
def test_every_part_of_an_address_is_quoted(text):
    for name, part in find_address(text).items():
        assert part.quote in text
        assert name == "postcode" or part.value in part.quote
