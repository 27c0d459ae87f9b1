"""Which records are one event. Each case has a month of its own, so that one build serves them all."""

import json
import runpy
from collections import defaultdict

import pytest

from glaneur.datasets import load_dataset
from glaneur.datasets.dbt import Project, run_dbt
from tests.merging.agenda import keys_of
from tests.project import SHARED


def on(site, title, time="20:00", day=5, until=None, **fields):
    return site, title, day, until, {"start_time": time, **fields}


def at(venue, site="a", **fields):
    return on(site, "Heure du conte", venue=venue, **fields)


ONE_EVENT = {
    "case, accents and punctuation": [on("a", "L’Œuf d'été !"), on("b", "ŒUF D’ETE")],
    "entities and a wrong encoding": [on("a", "Cœur &amp; Caf&#233;"), on("b", "CÅ“ur & CafÃ©")],
    "another script": [on("a", "東京物語"), on("b", "東京物語")],
    "no letter at all": [on("a", "?!"), on("b", "?!")],
    "a presenter": [on("a", "Orage"), on("b", "Les Amis du Vieux Brive présentent : Orage", None)],
    "two presenters": [on("a", "Big Noise presents Low Tide"), on("b", "Low Tide, presented by Radio Nine")],
    "a support act": [on("a", "Low Tide"), on("b", "Low Tide with Ann Marsh", "19:00")],
    "a genre": [on("a", "Concert : Les Ogres"), on("b", "Les Ogres en tournée", "20:30")],
    "the venue in the title": [on("a", "Quiz de la Halle"), on("b", "Quiz à Brive")],
    "a company": [on("a", "Le Misanthrope"), on("b", "Le Misanthrope - Cie des Lucioles", None)],
    "a genre and a tour": [on("a", "Concert : Brume"), on("b", "Brume - Organique Tour")],
    "a première partie": [on("a", "Ann Marsh", "19:30"), on("b", "Ann Marsh + 1ère partie")],
    "an age": [on("a", "Petit ours (dès 3 ans)"), on("b", "Petit ours", None)],
    "an arrondissement": [at("Olympia", city="Paris 9e"), at("L'Olympia", "b", city="Paris 9ème")],
    "a misspelling": [on("a", "Quatuor Debussy"), on("b", "Quatuor Debusy")],
    "a notice": [on("a", "Orage"), on("b", "ANNULÉ - Orage")],
    "a numeral": [on("a", "Henry VI, part two", None), on("b", "Henry VI (2e partie)")],
    "a date alone": [on("a", "Orage"), on("b", "Orage", None), on("c", "Orage", "00:00")],
    "doors": [on("a", "Orage", "19:00"), on("b", "Orage", "20:30")],
    "two zones": [
        on("a", "Orage", timezone="Europe/Paris"),
        on("b", "Orage", "14:00", timezone="Canada/Eastern"),
    ],
    "a room": [at("Médiathèque Colette"), at("Salle Bleue, bibliothèque municipale Colette", "b")],
    "a room alone": [at("Théâtre du Pont"), at("Grande salle", "b")],
    "an address": [at("Le Pont", address="3, rue Haute"), at("3 rue Haute, 19100 Brive", "b")],
    "no venue": [at("Théâtre du Pont"), at(None, "b"), at("Brive", "c")],
    "a town's spellings": [at("Mairie", city="St-Éloi"), at("Hôtel de Ville", "b", city="58000 SAINT ELOI")],
    "one page": [
        at("Parc", url="https://x.example/conte"),
        at("Kiosque", "b", url="http://www.x.example/conte/"),
    ],
    "a range": [
        on("a", "Exposition Terres", None, 1, 20),
        *(on("b", "Terres", "14:00", d) for d in (1, 9, 20)),
    ],
    "a day with no venue": [on("a", "Terres", None, 1, 20), on("b", "Terres", venue=None)],
    "a weekend": [on("a", "Puces", None, 5, 6), on("b", "Puces", "09:00", 5), on("b", "Puces", "10:00", 6)],
    "a range cut short": [on("a", "Terres", None, 1, 20), on("b", "Terres", None, 8, 20)],
    "a range's edition": [
        on("a", "12e Salon du livre", None, 5, 7),
        on("c", "Salon du livre", "10:00", 6),
    ],
    "a range's subtitle": [
        on("a", "Terres rouges : peintures d'Ann Marsh", None, 1, 20),
        on("b", "Terres rouges", None, 1, 20),
        on("c", "Expo : Terres rouges"),
    ],
    "an initial": [at("Médiathèque Jean Vilar"), at("Médiathèque J. Vilar", "b")],
    "two letters swapped": [on("a", "Quatuor Debussy"), on("b", "Quatuor Debsusy")],
    "two asides": [on("a", "Orage"), on("b", "Orage, de Strindberg"), on("c", "Orage (Cie des Lucioles)")],
    "a genre before a quotation": [on("a", "Théâtre. « Orage »", None), on("b", "Orage, de Strindberg")],
    "in concert": [on("a", "Brume en concert", "19:30"), on("b", "Brume + Ann Marsh")],
    "one of two": [on("a", "Généalogie (1/2)"), on("b", "Généalogie, premier volet", None)],
    "a room, a kind and a label": [
        at("Le Pont, salle Bleue"),
        at("Théâtre du Pont", "b"),
        at("LE PONT - SCENE NATIONALE", "c"),
    ],
    "forty sources": [on(chr(0x3B1 + number), "Orage") for number in range(40)],
}
ALL_APART = {
    "two days": [on("a", "Terres", day=5), on("b", "Terres", day=6)],
    "a night and the next day": [on("a", "Bal", "22:00", 5, 6, end_time="02:00"), on("b", "Bal", "22:00", 6)],
    "early and late": [on("a", "Orage", "19:00"), on("b", "Orage", "21:30")],
    "named early and late": [on("a", "Low Tide (early show)", "19:00"), on("b", "Low Tide (late show)")],
    "two sittings on one site": [on("a", "Orage", "10:00"), on("a", "Orage", "10:30")],
    "one after the other": [on("a", "Orage", "10:00", end_time="10:45"), on("b", "Orage", "11:00")],
    "two branches": [at("Médiathèque Nord"), at("Médiathèque Sud", "b")],
    "two addresses": [at("Cultura, 3 rue Haute"), at("Cultura, 40 avenue Foch", "b")],
    "two towns": [at("Salle des fêtes"), at("Salle des fêtes", "b", city="Tulle")],
    "two screens": [at("Rex, salle 1"), at("Rex, salle 2", "b")],
    "parts": [on("a", "Angels in America, Part One"), on("b", "Angels in America: Part II")],
    "parties": [on("a", "Le Soulier de satin, 1re partie"), on("b", "Le Soulier de satin, 2e partie")],
    "groups": [on("a", "Grand stage de cirque, groupe A"), on("b", "Grand stage de cirque, groupe B")],
    "levels": [on("a", "Cours de tango débutants"), on("b", "Cours de tango avancés")],
    "one presenter": [
        on("a", "Les Amis du Pont présentent Orage"),
        on("b", "Les Amis du Pont présentent Brume"),
    ],
    "one festival": [on("a", "Fête de la musique : Orage"), on("b", "Fête de la musique : Brume")],
    "a long heading": [
        on("a", "Festival Rive Gauche 2099 : Orage"),
        on("b", "Festival Rive Gauche 2099 : Brume"),
    ],
    "a narrower title an hour later": [on("a", "Yoga", "10:00"), on("b", "Yoga prénatal", "11:00")],
    "a narrower title with no time": [on("a", "Marché", None), on("b", "Marché de Noël")],
    "a narrower title on one site": [on("a", "Yoga"), on("a", "Yoga prénatal")],
    "a narrower club": [on("a", "Club de lecture", "19:00"), on("b", "Club de lecture polar")],
    "a lesson before": [on("a", "Bal folk"), on("b", "Bal folk : initiation", "19:00")],
    "two asides and no third": [on("a", "Tango, les bases"), on("b", "Tango, la milonga")],
    "a title between two narrower": [on("a", "Yoga"), on("b", "Yoga doux"), on("c", "Yoga tonique")],
    "two words of like letters": [on("a", "Atelier d'écriture"), on("a", "Atelier couture")],
    "a range's first act": [on("a", "Jazz en mars", None, 5, 9), on("b", "Jazz en mars : Ann Marsh")],
    "two kinds of building": [at("Théâtre Jean Vilar"), at("Bibliothèque Jean Vilar", "b")],
    "two rooms": [at("Le Pont, salle Bleue"), at("Le Pont, salle Rouge", "b")],
    "two branches after a dash": [at("Médiathèque - Rivet"), at("Médiathèque - Tujac", "b")],
    "a room and another branch": [at("Médiathèque, salle Bleue"), at("Médiathèque Tujac", "b")],
    "a sequel on one site": [on("a", "Orage"), on("a", "Orage 2")],
    "a library and its branch": [at("Bibliothèque de Brive"), at("Bibliothèque de Brive Nord", "b")],
    "an opening": [on("a", "Terres", None), on("b", "Vernissage : Terres", "18:00")],
    "a talk before": [on("a", "Tosca"), on("b", "Conférence autour de Tosca", "19:00")],
    "a festival and its acts": [on("a", "Jazz au Pont", None, 1, 9), on("b", "Jazz au Pont : Ann Marsh")],
    "a range with no venue": [
        on("a", "Heure du conte", None, 1, 20, venue=None),
        at("Médiathèque Nord", "b"),
        at("Médiathèque Sud", "c", day=6),
    ],
    "a day outside the range": [on("a", "Terres", None, 1, 4), on("b", "Terres")],
    "a title and a day": [on(site, "Loto", None, venue=None, city=None) for site in "ab"],
    "no time between two shows": [
        on("a", "Orage", "18:00"),
        on("a", "Orage", "21:00"),
        on("b", "Orage", None),
    ],
    "no venue between two": [at("Médiathèque Nord"), at("Médiathèque Sud"), at("Médiathèque", "b")],
    "a film's week": [
        on("a", "Orage", None, 1, 7),
        *(on("b", "Orage", time, day) for day, time in ((2, "14:00"), (2, "20:00"), (3, "20:00"))),
    ],
}


def test_the_same_event_is_merged_and_its_neighbours_are_not(agenda):
    cases = ONE_EVENT | ALL_APART
    for number, (name, records) in enumerate(cases.items()):
        month = f"{2090 + number // 12}-{number % 12 + 1:02}"
        for index, (site, title, day, until, fields) in enumerate(records):
            days = {"start_date": f"{month}-{day:02}", "end_date": until and f"{month}-{until:02}"}
            agenda.state(f"{site}/{name}/{index}", title, **days, **fields)
    found = defaultdict(int)
    for event in agenda.publish().values():
        found[keys_of(event).split("/")[1]] += 1
    assert found == dict.fromkeys(ONE_EVENT, 1) | {name: len(records) for name, records in ALL_APART.items()}

    project = Project.of(load_dataset("events", agenda.project.settings), agenda.project.settings)
    run_dbt(agenda.db, project, "test", "--select", "test_type:unit")
    assert "PASS int_events__links::" in (project.folder / "dbt.log").read_text()


def test_a_cinemas_sittings_stay_apart_and_each_takes_its_copy(agenda):
    sittings = [{"start_time": time} for time in ("14:00", "14:45", "20:00")] + [{"start_date": "2099-03-06"}]
    agenda.state("a1", "Orage", *sittings)
    agenda.state("b1", "Orage", start_time="14:45")
    others = [{"title": title, "start_date": "2099-04-01"} for title in ("Brume", "Givre", "Neige")]
    agenda.state("a2", "", *others, *({**other, "start_date": "2099-04-02"} for other in others[:2]))
    agenda.state("c1", "Orage", start_date="2099-03-01", end_date="2099-03-07", start_time=None)
    agenda.publish()
    *events, brume, givre, neige, brume_again, givre_again = agenda.project.export("events")
    assert brume["series_id"] == brume_again["series_id"] != givre["series_id"] == givre_again["series_id"]
    assert neige["series_id"] is None
    assert [(keys_of(event), event["start_time"]) for event in events] == [
        ("c1", None),
        ("a1", "14:00"),
        ("a1 b1", "14:45"),
        ("a1", "20:00"),
        ("a1", "20:00"),
    ]
    assert len({event["series_id"] for event in events[1:]}) == 1


def test_on_a_crowded_day_one_title_at_sixty_venues_is_sixty_events(agenda):
    for number in range(60):
        venue = f"Bar {chr(97 + number % 26) * 2}{chr(97 + number // 26)}"
        agenda.state(f"a{number}", "Fête de la musique", venue=venue)
        agenda.state(f"b{number}", "Fête de la Musique !", venue=f"Terrasse du {venue}", start_time=None)
    assert agenda.publish().keys() == {f"a{number} b{number}" for number in range(60)}


def test_a_countys_real_listings_are_merged_to_target(project):
    folder = SHARED / "data" / "duplicates"
    if not folder.exists():
        pytest.skip("The labelled duplicates are not beside the project.")
    project.glaneur("import", str(folder / "records.jsonl"))
    labels = list(map(json.loads, (folder / "labels.jsonl").read_text().splitlines()))
    score = runpy.run_path(str(SHARED / "score.py"))["score_duplicates"](labels, project.export("events"))
    assert (score["records_lost"], score["records_repeated"]) == (0, 0)
    assert score["precision"] >= 0.98
    assert score["f1"] >= 0.97
