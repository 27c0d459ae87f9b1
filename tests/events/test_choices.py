"""The territory and the categories, which are the user's to choose."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glaneur.capture.content import Raw
from glaneur.datasets.events import DATASET
from glaneur.datasets.events.categories import announced
from glaneur.datasets.events.territory import parse_territory, within
from glaneur.errors import InputError
from glaneur.extract.reading import Context, Reading, Record
from glaneur.settings import Settings
from tests.events.pages import NOW, page, read, values


def chosen(**settings):
    return DATASET.settings(Settings(_env_file=None, **settings))


def verdict(territory, postcode, city):
    reading = within(parse_territory(territory), Reading((Record({"postcode": postcode, "city": city}, {}),)))
    return "outside" if reading.discarded else "flagged" if reading.records[0].flags else "inside"


@pytest.mark.parametrize(
    ("territory", "postcode", "city", "expected"),
    [
        ("", None, None, "inside"),
        ("37", "37210", None, "inside"),
        ("37; 41000", "41100", "Vendôme", "outside"),
        ("37", None, "Vouvray", "inside"),
        ("37", None, "Angers", "outside"),
        ("37", None, "Paris 11e", "outside"),
        ("75011", None, "Paris", "flagged"),
        ("37", None, "Saint-Cyr", "flagged"),
        ("93", None, "Saint-Denis", "flagged"),
        ("37", None, "Les Quatre Vents du Haut", "flagged"),
        ("70", None, "Mons", "flagged"),
        ("10", None, "Berlin", "flagged"),
        ("1000", None, "Angers", "flagged"),
        ("Le Mans", None, "Mans (Le)", "inside"),
        ("2A, 974", "20000", None, "inside"),
        ("2A, 974", "20200", None, "outside"),
        ("Saint-Avertin", None, "ST AVERTIN Cedex 2", "inside"),
        ("Tours", None, "Joué-lès-Tours", "outside"),
        ("Paris", None, "Paris 5e", "inside"),
        ("37, Saumur", "49400", "Saumur", "inside"),
        ("37, Saumur", "49000", "Angers", "outside"),
        ("37, Saumur", None, "Angers", "outside"),
        ("Tours", None, None, "flagged"),
    ],
)
def test_only_what_is_known_to_be_outside_is_discarded(territory, postcode, city, expected):
    assert verdict(territory, postcode, city) == expected


def test_a_town_in_another_countrys_time_zone_is_flagged_and_stays_doubtful():
    record = Record({"city": "Nancy", "timezone": "America/New_York"}, {}, doubtful=True)
    [kept] = within(parse_territory("425"), Reading((record,))).records
    assert kept.doubtful
    assert kept.flags[0].startswith("postcode:")


@pytest.mark.parametrize("territory", ["37 41", "1", "37000 Tours", "???"])
def test_a_territory_that_is_not_understood_is_refused(territory):
    with pytest.raises(InputError, match="GLANEUR_TERRITORY"):
        chosen(territory=territory)


@given(st.text(), st.none() | st.text(), st.none() | st.text())
def test_any_territory_is_refused_or_decides(territory, postcode, city):
    with suppress(InputError):
        assert verdict(territory, postcode, city) in ("inside", "outside", "flagged")


def test_a_page_outside_the_territory_says_where_it_is(server):
    html = page("Samedi 6 mars à 20h", "Salle Ravel, 3 rue Haute, 49000 Angers")
    assert (
        read(server, html, choices=chosen(territory="37")).discarded
        == "49000 Angers is outside the territory."
    )


def test_the_territory_holds_for_feeds_too():
    body = b'{"id": 1, "title": "Bal", "start_date": "2027-03-06 20:00:00", "venue": {"zip": "49000"}}'
    feed = DATASET.formats["the_events_calendar"]
    capture = feed.capture(Raw(body, "https://a.example/", locator=""))
    assert feed.read(capture, Context(NOW, settings=chosen(territory="49")), None).records
    assert feed.read(capture, Context(NOW, settings=chosen(territory="37")), None).discarded


@pytest.mark.parametrize(
    ("heading", "line", "category"),
    [
        ("Brumes", "Genre : Danse", "dance"),
        ("Atelier de théâtre", "Pour tous", "workshop"),
        ("Brumes", "Théâtre des Halles", None),
        ("Brumes", "Une grande soirée de contes vous attend à la salle des fêtes.", "theatre"),
    ],
)
def test_the_category_is_announced_by_the_page_and_not_by_its_venue(server, heading, line, category):
    assert values(read(server, page("Samedi 6 mars", line, heading=heading)), "category") == [(category,)]


def test_the_users_list_replaces_the_built_in_one(server, tmp_path):
    file = tmp_path / "categories.toml"
    file.write_text('"jeune public" = ["éveil musical"]\r\n', encoding="utf-8-sig")
    for heading, category in (("EVEIL MUSICAL", "jeune public"), ("Concert", None)):
        reading = read(server, page("Samedi 6 mars", heading=heading), choices=chosen(categories=file))
        assert values(reading, "category") == [(category,)]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "no category"),
        ("concert: jazz", "line 1"),
        ('a = "jazz"', "list of words"),
        ('a = [""]', "words"),
    ],
)
def test_a_wrong_list_of_categories_names_its_fault(tmp_path, text, reason):
    (tmp_path / "c.toml").write_text(text)
    with pytest.raises(InputError, match=reason):
        chosen(categories=tmp_path / "c.toml")


@given(st.text(min_size=1), st.text())
def test_a_categorys_words_are_never_a_pattern(word, text):
    found = announced({"mine": [word]}, [text])
    assert found is None or found.quote in text
