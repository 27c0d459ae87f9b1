"""`glaneur compare`, on pages that were really collected."""

import json
from pathlib import Path

import pytest

from tests.publish.receiver import SECRET, Receiver
from tests.scripted_model import ScriptedModel
from tests.web import listing

SHOWS = {"orage": ("Orage d'été", 5), "loup": ("Le Loup myope", 6), "train": ("Dernier train", 7)}
HEADER = "id;Titre;Date;Heure;Lieu;Ville;Tarif;Lien"


def page(title, day):
    place = {"@type": "Place", "name": "La Halle", "address": {"addressLocality": "Brive"}}
    data = {"@type": "Event", "name": title, "location": place, "startDate": f"2099-03-{day:02}T20:30"}
    return (
        f'<html lang="fr"><script type="application/ld+json">{json.dumps(data)}</script><main>'
        f"<h1>{title}</h1><p>{day} mars 2099 à 20h30</p><p>La Halle, Brive</p><p>Tarif : 9 €</p>"
        "<p>Le bar ouvre dès 19h45 &lt;script&gt;</p></main>"
    )


@pytest.fixture
def old(project, web, tmp_path, monkeypatch):
    """Collect a site, and return a function that writes the other system's export."""
    monkeypatch.chdir(tmp_path)
    web.pages |= {f"/{key}": page(*show) for key, show in SHOWS.items()}
    web.pages["/tarifs"] = "<main><h1>Nos tarifs</h1><p>Abonnez-vous.</p></main>"
    web.pages["/"] = listing(*(f"/{key}" for key in (*SHOWS, "tarifs")))
    project.event_site("halle", web.url)
    with ScriptedModel() as model:
        project.use_model(model)
        project.run()

    def write(*lines):
        (tmp_path / "old.csv").write_text("\n".join((HEADER, *lines)), encoding="cp1252")
        return "old.csv"

    return write


def test_each_difference_says_what_the_kept_page_states(project, web, old, tmp_path):
    file = old(
        f"1;ORAGE D'ÉTÉ;05/03/2099;19h45;Halle;Brive;12 €;{web.url}/orage/?utm_source=x",
        "2;Le loup myope (marionnettes);06/03/2099;20h30;La Halle;;9 €;",
        "3;Le Loup myope;06/03/2099;;;;;",
        f"4;Gala;08/03/2099;;;;;{web.url}/tarifs",
        "5;Sans date;;;;;;",
    )
    before, asked = project.export("events"), len(web.requests)
    found = project.json("compare", file, status=1)

    assert found["counts"] == {
        "file": 4,
        "glaneur": 3,
        "matched": 2,
        "doubtful": 0,
        "repeats": 1,
        "only_file": 1,
        "only_glaneur": 1,
    }
    assert [one["title"] for one in found["only_glaneur"]] == ["Dernier train"]
    assert found["only_file"][0]["why"].startswith("Its page is discarded")
    assert [one["line"] for one in found["problems"]] == [6]
    time, price = found["matches"][0]["differences"]
    assert (time["glaneur"], time["file"], time["page_states"]) == ("20:30", "19:45", "both")
    assert time["passages"]["file"]["text"] == "Le bar ouvre dès 19h45 <script>"
    assert (price["page_states"], price["passages"]["file"]) == ("glaneur", None)
    assert "9 €" in price["passages"]["glaneur"]["text"]
    assert (found["fields"]["town"]["same"], found["fields"]["town"]["only_glaneur"]) == (1, 1)

    report = (tmp_path / "old.comparison.html").read_text()
    assert "19h45 &lt;script&gt;" in report
    assert "<script" not in report
    assert "2 in both" in project.glaneur("compare", file, status=1).stdout
    assert (project.export("events"), len(web.requests)) == (before, asked)

    for format in ("jsonl", "csv", "ics"):
        (tmp_path / "own").write_text(project.glaneur("export", "events", "--format", format).stdout)
        own = project.json("compare", "own")
        assert (own["counts"]["matched"], own["counts"]["doubtful"]) == (3, 0)
        assert own["fields"]["time"]["same"] == 3, "times in UTC are read in the items' zone"

    (tmp_path / "bare.csv").write_text("title,start\nOrage d'été,2099-03-05")
    assert "no ids to adopt" in project.glaneur("compare", "bare.csv", "--adopt", status=2).stderr
    assert "cannot be written" in project.glaneur("compare", file, "--report", file, status=2).stderr


def test_adopted_ids_update_the_live_site_and_outlive_changes(project, web, old):
    def external_ids():
        return {event["title"]: event["external_id"] for event in project.export("events")}

    file = old("007;Orage d'été;05/03/2099;20h30;;;;", "008;Le Loup myope;20/03/2099;20h30;;;;")
    ids = [event["id"] for event in project.export("events")]
    found = project.json("compare", file, "--adopt")
    assert (found["adopted"], found["counts"]["doubtful"]) == (1, 1)
    assert external_ids() == {"Orage d'été": "007", "Le Loup myope": None, "Dernier train": None}
    assert [event["id"] for event in project.export("events")] == ids
    assert project.json("compare", file, "--adopt")["adopted"] == 0

    receiver = Receiver()
    project.environment |= {"GLANEUR_WEBHOOK_URL": receiver.url, "GLANEUR_WEBHOOK_SECRET": SECRET}
    try:
        project.glaneur("publish")
        told = [
            (one["type"], one["data"]["external_id"]) for one in receiver.taken if one["data"]["id"] == ids[0]
        ]
        assert told == [("events.updated", "007")], "nothing announces it as new"

        receiver.taken.clear()
        project.glaneur("merge", ids[0], ids[1])
        assert sorted(filter(None, external_ids().values())) == ["007"]
        assert [one["data"]["external_id"] for one in receiver.taken] == ["007", None]

        project.glaneur("undo", str(found["decision"]))
        assert not any(external_ids().values())
    finally:
        receiver.stop()


def test_a_workbook_is_compared_and_its_lines_name_their_sheets(project, tmp_path):
    workbook = Path(__file__).parents[1] / "formats" / "workbooks" / "agenda.xlsx"
    found = project.json("compare", str(workbook), "--report", str(tmp_path / "report.html"), status=1)
    assert (found["only_file"][0]["line"], found["counts"]["only_file"]) == ("4 of sheet 'Mars'", 5)
    assert [one["line"] for one in found["problems"]] == ["3 of sheet 'Avril'"]
