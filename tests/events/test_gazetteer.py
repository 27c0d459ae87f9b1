"""The towns that Glaneur knows, by name, by postcode and in a text."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glaneur.datasets.events.gazetteer import find_towns, namesakes, towns_named, towns_with_postcode
from glaneur.datasets.events.gazetteer.names import town_key
from glaneur.datasets.events.gazetteer.table import from_row, rows

COMMUNES = st.integers(0, 10**6).map(lambda n: from_row(rows()[n % len(rows())])).filter(lambda one: one.code)
PIECES = [
    "Saint",
    "St.",
    "-",
    " ",
    "\n",
    "La ",
    "au ",
    "Mans",
    "Tours",
    "s/",
    "'",
    "Pierre",
    "(",
    "7",
    "İ",
    "ß",
]


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("ST AVERTIN", "Saint-Avertin"),
        ("Ste Maure de Touraine", "Sainte-Maure-de-Touraine"),
        ("Vernou s/ Brenne", "Vernou-sur-Brenne"),
        ("Aulnay-s/Bois", "Aulnay-sous-Bois"),
        ("Tours Cedex 1", "Tours"),
        ("Paris 11e", "Paris"),
        ("Paris XIe", "Paris"),
        ("Lyon 7ème", "Lyon"),
        ("au Mans", "Le Mans"),
        ("du Havre", "Le Havre"),
        ("Rochelle (La)", "La Rochelle"),
        ("Ville-aux-Dames", "La Ville-aux-Dames"),
        ("Marcq-en-Baroeul", "Marcq-en-Barœul"),
        ("Annecy-le-Vieux", "Annecy-le-Vieux"),
        ("Bruxelles", "Bruxelles"),
        ("Rimouski", "Rimouski"),
        ("Share With Friends", None),
        ("2019", None),
        ("", None),
    ],
)
def test_a_town_is_found_however_it_is_written(written, name):
    assert next((town.name for town in towns_named(written)), None) == name


def test_the_language_says_which_countries_are_meant():
    assert [town.country for town in towns_named("Vienne")] == ["FR"]
    assert [town.country for town in towns_named("Bamberg", "de-DE")] == ["DE"]
    assert not towns_named("Bamberg", "fr")
    assert [town.country for town in towns_named("Paris", "en")][:2] == ["FR", "US"]


def test_a_commune_has_its_codes_and_its_position():
    [town] = towns_with_postcode("F-37 300")
    assert (town.name, town.code, town.department) == ("Joué-lès-Tours", "37122", "37")
    assert (town.latitude, town.longitude) == pytest.approx((47.35, 0.66), abs=0.02)
    assert not towns_with_postcode("99999")


def test_namesakes_hold_longer_names_by_whole_words():
    names = {town.name for town in namesakes("Aix")}
    assert {"Aix", "Aix-les-Bains", "Les Aix-d'Angillon"} <= names
    assert "Aixe-sur-Vienne" not in names


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        (
            "À St. Pierre des Corps, puis d'Angers à JOUÉ-LÈS-TOURS",
            ["St. Pierre des Corps", "Angers", "JOUÉ-LÈS-TOURS"],
        ),
        ("au Mans et aux Sables-d’Olonne", ["Mans", "Sables-d’Olonne"]),
        ("Amboise/Blois, Vernou s/ Brenne", ["Amboise", "Blois", "Vernou s/ Brenne"]),
        ("trois tours en Loire-Atlantique avec Jean-Marie", []),
        ("La Val\nLa\nRiche", ["Riche"]),
    ],
)
def test_mentions_are_capitalised_whole_and_longest(text, spans):
    assert [text[one.start : one.end] for one in find_towns(text)] == spans


def test_words_months_and_first_names_are_common():
    assert [one.common for one in find_towns("Rue, Mars, Marie, La Chapelle, Amboise")] == [True] * 4 + [
        False
    ]


def test_the_table_is_sorted_by_todays_keys():
    assert rows() == sorted(rows())
    assert [row for row in rows() if not row.startswith(town_key(row.split("\t")[2]) + "\t")] == []


@given(COMMUNES)
def test_each_commune_is_found_in_every_way(town):
    assert town in towns_named(town.name.upper().replace("-", " "))
    assert all(town in towns_with_postcode(postcode) for postcode in town.postcodes)
    assert [town in mention.towns for mention in find_towns(f"à {town.name}, 20h")] == [True]


@given(st.text() | st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_gives_mentions_in_order_and_towns_by_size(text):
    mentions = find_towns(text)
    assert all(one.towns and text[one.start].isupper() for one in mentions)
    assert all(one.end <= other.start for one, other in pairwise(mentions))
    assert all(one.population >= other.population for one, other in pairwise(towns_named(text)))
