"""What a merged event says, and on whose word."""

import json
import re

import pytest


def picked(event, *names):
    return [(event[name], event["field_sources"].get(name)) for name in names]


def test_each_field_comes_from_the_best_source_and_names_it(agenda):
    for site in "ab":
        for venue in ("Le Rex", "Le Stade", "La Grange", "Le Port"):
            agenda.state(f"{site} {venue}", "Loto", venue=venue)
    agenda.state(
        "a1", "ORAGE", start_time="19:30", price_min=5, price_max=9, postcode="19100", seen="2099-02-01"
    )
    agenda.state("b1", "Orage (annulé)", description="Old", audience="Tous")
    agenda.state("v1", "Orage", price_min=8, postcode="19000", defaulted=["postcode"])
    agenda.state("a2", "Brume", description="New", seen="2099-02-01")
    agenda.state("b2", "Brume", description="Old", audience="Tous")
    agenda.state("a3", "Terres", start_date="2099-03-01", end_date="2099-03-20", start_time=None)
    agenda.state("v3", "Terres", end_time="22:00", price_min=3, status="sold_out")
    agenda.state("a4", "GIVRE", venue="Le Pont")
    agenda.state("b4", "Givre", venue="Le Pont")
    agenda.state("a5", "Neige", start_time="19:30")
    agenda.state("b5", "Neige")
    for title, room in (("Pluie", "Bleue"), ("Vent", "Rouge")):
        agenda.state(f"a{title}", title, venue="Le Pont")
        agenda.state(f"w{title}", title, venue=f"Le Pont, salle {room}")
    events = agenda.publish()

    assert picked(events["a4 b4"], "title") == [("Givre", "b")]
    assert picked(events["a5 b5"], "start_time") == [("20:00", "b")]
    assert picked(events["aVent wVent"], "venue") == [("Le Pont, salle Rouge", "w")]
    assert picked(
        events["a1 b1 v1"], "title", "start_time", "price_min", "price_max", "postcode", "status"
    ) == [
        ("Orage", "v"),
        ("20:00", "v"),
        (8, "v"),
        (None, None),
        ("19100", "a"),
        ("cancelled", "b"),
    ]
    assert picked(events["a2 b2"], "description", "audience") == [("New", "a"), ("Tous", "b")]
    assert picked(events["a3 v3"], "start_date", "start_time", "end_date", "end_time", "price_min") == [
        ("2099-03-01", "a"),
        (None, None),
        ("2099-03-20", "a"),
        (None, None),
        (3, "v"),
    ]
    assert events["a3 v3"]["status"] == "scheduled", "one full day does not fill the range"
    assert {
        question["field"]: [(claim["site"], claim["value"]) for claim in question["details"]["claims"]]
        for question in agenda.review()
        if question["id"] == events["a1 b1 v1"]["id"]
    } == {
        "start_time": [("a", "19:30"), ("b", "20:00"), ("v", "20:00")],
        "status": [("b", "cancelled"), ("a", "scheduled"), ("v", "scheduled")],
    }
    assert "a says 19:30, b says 20:00" in agenda.project.glaneur("review").stdout


def test_text_zones_prices_and_categories_are_normalised_and_aliases_rebuild(agenda):
    prices = {"price_min": 12, "price_max": 8, "currency": "€"}
    agenda.state(
        "a1", " Ã‰tÃ©\u00a0 &#8211; l&rsquo;an &#92;1", timezone="europe/paris", category="Jazz", **prices
    )
    agenda.state("a2", "Le mariage est annulé", timezone="Mars/Olympus", category="Tricot", is_free=True)
    agenda.state("b2", "Le mariage est annulé", venue="Marché couvert, 3 rue Haute", city="19100 Brive")
    events = agenda.publish()
    names = ("title", "timezone", "category", "price_min", "price_max", "currency", "is_free", "status")
    assert [[events[key][name] for name in names] for key in ("a1", "a2")] == [
        ["Été – l’an \\1", "Europe/Paris", "concert", 8, 12, "EUR", False, "scheduled"],
        ["Le mariage est annulé", None, "other", 0, None, None, True, "scheduled"],
    ]
    assert events["b2"]["city"] == "Brive"

    file = agenda.project.settings.datasets / "events" / "aliases.csv"
    file.parent.mkdir()
    lines = (
        "Field;Alias;Name",
        "venue;marché couvert;La Halle",
        "category;Jazz;jazz",
        "city;BRIVE;Brive {{ 100%' }}",
    )
    file.write_text("\r\n".join(lines), encoding="cp1252")
    events = agenda.publish()
    assert events.keys() == {"a1", "a2 b2"}
    assert (events["a1"]["category"], events["a1"]["city"]) == ("jazz", "Brive {{ 100%' }}")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("from,to\nx,y", "Expected a header with field, alias, name"),
        ("field,alias,name\ntitle,x,y", "line 2: The field must be one of venue, city, category"),
        ("field,alias,name\nvenue,x,", "line 2: It needs both"),
        (
            "field,alias,name\nvenue,Le Pont,y\nvenue,le pont,z",
            "line 3: 'le pont' is already an alias of 'y'",
        ),
    ],
)
def test_a_faulty_file_of_aliases_is_named_with_its_line(agenda, text, cause):
    file = agenda.project.settings.datasets / "events" / "aliases.csv"
    file.parent.mkdir()
    file.write_text(text)
    agenda.state("a1", "Orage")
    assert cause in agenda.project.glaneur("publish", status=1).stderr


def test_the_lineage_runs_from_the_raw_tables_to_the_exports_with_every_column_described(agenda, tmp_path):
    agenda.state("a1", "Orage")
    agenda.publish()
    agenda.project.glaneur("lineage", "events", str(tmp_path / "lineage.html"))
    assert re.search("exposure.glaneur.events_webhook", (tmp_path / "lineage.html").read_text())

    target = agenda.project.settings.home / "dbt" / "events" / "target"
    manifest, catalog = (
        json.loads((target / f"{name}.json").read_text()) for name in ("manifest", "catalog")
    )
    for kind in ("nodes", "sources"):
        for name, table in catalog[kind].items():
            described = {
                key for key, column in manifest[kind][name]["columns"].items() if column["description"]
            }
            assert described == table["columns"].keys(), name

    def ancestors(node):
        return {node}.union(*map(ancestors, manifest["parent_map"][node]))

    assert "source.glaneur.glaneur.records" in ancestors("exposure.glaneur.events_export")
