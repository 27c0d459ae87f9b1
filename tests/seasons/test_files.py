"""A partner's files through a season, from the command to the export."""

import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

CASES = Path(__file__).parents[1] / "formats" / "cases"


@pytest.fixture
def send(project, clock, tmp_path):
    """Return a function that imports a new file of rows, or a file again, a day after the last."""

    def run(*rows, site, options=("--until", "check"), status=0):
        clock.advance(days=1)
        file = rows[0] if isinstance(rows[0], Path) else tmp_path / f"{clock.now:%j}.csv"
        if not file.exists():
            file.write_text("\n".join(["id;titre;date;statut", *rows]), encoding="utf-8")
        arguments = ("import", str(file), "--site", site, "--timezone", "Europe/Paris", *options)
        run.said = project.glaneur(*arguments, status=status).stderr
        return file

    return run


def published(project):
    project.glaneur("publish")
    return {one["id"]: (one["title"], one["start_date"], one["status"]) for one in project.export("events")}


def test_items_keep_their_ids_and_stay_true(project, clock, send):
    send("1;Hamlet;2027-03-05", "2;Opéra;2027-03-12", site="monthly")
    send(";Bal;2027-03-06", ";Loto;2027-03-28", ";Foire;2027-03-20", ";Gala;2027-03-21", site="season")
    send(";Carnaval;13 mars", site="yearless")
    send(";Marché bio;6, 13 et 20 mars 2027 à 9h", site="series")
    fair = ";Dînette;2027-03-02", ";Tombola;2027-03-30"
    send(*fair, ";Kermesse;2027-03-22;Reporté", site="school")
    before = published(project)

    send("1;Cirque;2027-04-02", "2;Dictée;2027-04-09", site="monthly")
    send(";Bal;2027-03-06", ";Loto;2027-04-04", ";Gala;2027-03-21;Privé", site="season")
    send(";Marché bio;13 mars 2027 à 9h;Annulé", site="series")
    send(*fair, site="school", options=())
    send(*fair, ";Kermesse;2027-06-19", site="school")
    after = published(project)
    assert {before[id][0]: after[id][1:] for id in before if after[id] != before[id]} == {
        "Loto": ("2027-04-04", "scheduled"),
        "Marché bio": ("2027-03-13", "cancelled"),
        "Kermesse": ("2027-06-19", "scheduled"),
        "Foire": ("2027-03-20", "withdrawn"),
        "Gala": ("2027-03-21", "withdrawn"),
    }
    assert sorted(after[id][0] for id in after.keys() - before.keys()) == ["Cirque", "Dictée"]

    send(";Bal;2027-03-06", ";Loto;2027-04-04", ";Foire;2027-03-20", ";Gala;2027-03-21;Publié", site="season")
    send(";Marché bio;13 mars 2027 à 9h;Confirmé", site="series")
    project.glaneur("publish")
    clock.set(datetime(2027, 10, 1, tzinfo=UTC))
    send(";Carnaval;13 mars", site="yearless")
    send(";Carnaval;13 mars;Confirmé", site="yearless")
    assert published(project) == {id: (title, day, "scheduled") for id, (title, day, _) in after.items()}


def test_a_stale_file_undoes_nothing_unless_it_is_asked_to(project, send):
    first = send(";Bal;2027-03-06", ";Loto;2027-03-28", site="hall")
    send(";Bal;2027-03-06", ";Foire;2027-03-20", ";Loto;2027-03-28;Annulé", site="hall")
    send(first, site="hall")
    assert "--restore" in send.said
    assert project.current("status") == ["cancelled", "scheduled", "scheduled"]
    send(first, site="hall", options=("--until", "check", "--restore"))
    assert project.current("status") == ["scheduled", "scheduled"]


def test_a_small_month_after_a_large_one_is_not_held(project, send):
    send(*(f"{day};Atelier {day};2027-03-{day:02}" for day in range(1, 25)), site="hall")
    send("1;Bal;2027-04-06", site="hall")
    assert len(project.current("title")) == 25


def test_the_reported_cases(project, clock):
    cases = [json.loads(line) for line in (CASES / "imports.jsonl").read_text().splitlines()]
    for files in (slice(1), slice(1, None)):
        for case in cases:
            for file in case["files"][files]:
                clock.advance(days=1)
                options = ("--site", case["names"][0], "--timezone", case["timezone"], "--until", "check")
                project.glaneur("import", str(CASES / file), *options)
        project.glaneur("publish")
    items = project.export("events")
    for case in cases:
        own = [one for one in items if one["sources"][0]["site"] == case["names"][0]]
        assert [{name: one[name] for name in case["expected"][0]} for one in own] == case["expected"]
