"""The sample sites through `glaneur run` to merged events, with real dbt and a scripted model."""

import csv
import io
import json
from datetime import UTC, datetime

import pytest

from glaneur.local.demo.programme import BROKEN, PROGRAMMES
from glaneur.local.demo.sites import sample_sites
from tests.scripted_model import ScriptedModel, nothing_quoted
from tests.web import listing


@pytest.fixture
def model(project):
    with ScriptedModel() as model:
        project.environment |= {"GLANEUR_LLM_URL": model.url, "GLANEUR_LLM_MODEL": "scripted"}
        yield model


@pytest.fixture
def samples(project):
    connectors = project.settings.connectors
    with sample_sites([0] * len(PROGRAMMES), datetime.now(UTC).date(), connectors) as (urls, _):
        (connectors / f"{BROKEN}.py").unlink()
        yield urls


def concert(*days, name="Orage d'été"):
    place = {"@type": "Place", "name": "La Halle", "address": {"addressLocality": "Brive"}}
    event = {"@context": "https://schema.org", "@type": "Event", "name": name, "location": place}
    data = [event | {"startDate": f"2099-03-{day:02}T20:30", "offers": {"price": 9}} for day in days]
    dates = "".join(f"<li>{day} mars 2099 à 20h30</li>" for day in days)
    return (
        f'<html lang="fr"><script type="application/ld+json">{json.dumps(data)}</script>'
        f"<main><h1>{name}</h1><ul>{dates}</ul><p>La Halle, Brive</p><p>Tarif : 9 €</p></main>"
    )


def test_overlapping_sites_give_each_event_once_with_its_evidence(project, model, samples):
    runs = project.run()
    events = project.export("events")
    assert [(event["title"], sorted(source["site"] for source in event["sources"])) for event in events] == [
        ("Le Dernier Train de nuit", ["mairie", "theatre"]),
        ("Le Loup myope", ["mairie", "theatre"]),
        ("Cuivres vagabonds", ["barn", "mairie"]),
        ("Troc de graines et de boutures", ["mairie"]),
        ("Inventaire avant fermeture", ["theatre"]),
        ("Cello by Candlelight", ["barn"]),
    ]
    assert [(event["start_time"], event["price_min"], event["city"]) for event in events[2:4]] == [
        ("21:00", 10, "Brisanne"),
        ("10:00", 0, "Brisanne"),
    ]
    assert runs["barn"]["counters"]["model_calls"] == 0, "its structured data is complete and agrees"
    assert sum(run["counters"]["model_calls"] for run in runs.values()) == len(model.requests) > 0
    assert runs["theatre"]["counters"]["images_fetched"] == 3
    assert all(project.column("select evidence #>> '{start_date,quote}' from records"))
    recipes = dict(project.rows("select site, recipe from current_readings"))
    assert (recipes["barn"]["model"], recipes["barn"]["timezone"]) == (None, "Europe/Paris")

    rows = list(
        csv.DictReader(io.StringIO(project.glaneur("export", "events", "--format", "csv").stdout[1:]))
    )
    assert [list(row) for row in rows] == [list(event) for event in events]
    assert rows[0]["venue"] == "Théâtre des Glaneuses"

    model.requests.clear()
    assert sum(run["counters"]["visited"] for run in project.run().values()) == 0
    connector = project.settings.connectors / "mairie.py"
    connector.write_text(connector.read_text().replace("version=1", "version=2"))
    assert project.run("--revisit")["mairie"]["counters"]["records"] == 4
    assert model.requests == [], "the same question is answered from the kept reply"
    assert project.export("events") == events


def test_with_a_dead_model_documents_wait_and_the_others_are_published(project, model, samples):
    model.answer = lambda request: 401
    (line,) = project.glaneur("run", status=1).stderr.splitlines()
    assert "GLANEUR_LLM_KEY" in line
    assert project.states().keys() == {"captured", "published"}
    assert "Cello by Candlelight" in [event["title"] for event in project.export("events")]

    model.answer = nothing_quoted
    assert sum(run["counters"]["visited"] for run in project.run().values()) == 0
    assert project.states() == {"published": 9}
    assert project.json("status")["ok"]


def test_an_event_keeps_its_id_through_a_new_date_and_a_second_performance(project, model, web):
    def published_after(*days):
        web.pages |= {"/": listing("/orage"), "/orage": concert(*days)}
        project.run("--revisit")
        return project.export("events")

    project.event_site("halle", web.url)
    (first,) = published_after(5)
    (moved,) = published_after(6)
    assert (moved["id"], moved["start_date"]) == (first["id"], "2099-03-06")
    added, kept = published_after(5, 6)
    assert kept["id"] == first["id"] != added["id"]
    assert kept["series_id"] == added["series_id"] is not None
    assert [event["status"] for event in published_after(6)] == ["withdrawn", "scheduled"]
