"""Records wait for a person, from the run to the exports."""

import json

from glaneur.operations.approval import answer
from tests.approval.venue import NO_YEAR, event
from tests.publish.receiver import SECRET, Receiver
from tests.web import listing

TWO_PRICES = "price_min: the page gives two prices"


def test_a_record_waits_alone_and_each_answer_can_be_repeated_changed_and_undone(project, venue):
    year = [
        event("Loto"),
        event("Bal", "2099-04-01", NO_YEAR, TWO_PRICES),
        event("Foire", "2020-01-01", NO_YEAR),
    ]
    assert list(venue.publish(year=year)) == ["Loto"]
    assert list(venue.waiting("--past")) == ["Foire", "Bal"]
    (waiting,) = venue.waiting().values()
    assert waiting["details"]["flags"] == [NO_YEAR, TWO_PRICES]
    for shown in (waiting["id"], NO_YEAR, f"{venue.web.url}/year", "La Halle"):
        assert shown in project.glaneur("review").stdout
    assert waiting["id"] in project.glaneur("explain", f"{venue.web.url}/year").stdout
    assert project.json("status")["waiting"] == {"events": 1}
    for command in (["status"], ["digest", "--no-send"]):
        assert "1 record waits for a person" in project.glaneur(*command).stdout
    assert "No record has waited" in project.glaneur("approve", waiting["id"], "nope", status=2).stderr
    project.glaneur("approve", status=2)
    assert project.count("decisions") == 0
    venue.messages()

    project.glaneur("approve", waiting["id"], "--reason", "Called them")
    assert "given already" in project.glaneur("approve", waiting["id"]).stderr
    approved = venue.events()["Bal"]
    assert (approved["flags"], venue.waiting(), venue.messages()) == ([TWO_PRICES], {}, ["events.created"])

    project.glaneur("reject", waiting["id"])
    assert (list(venue.events()), venue.waiting(), venue.messages()) == (["Loto"], {}, ["events.withdrawn"])
    (decision,) = project.json("decisions")["decisions"]
    assert (decision["kind"], decision["record"]) == ("reject", waiting["id"])
    project.glaneur("undo", str(decision["id"]))
    assert (list(venue.events()), list(venue.waiting())) == (["Loto"], ["Bal"])
    project.glaneur("approve", "--all", "events")
    assert venue.events()["Bal"] == approved


def test_what_is_published_stays_while_its_reading_waits_but_for_a_cancellation(project, venue):
    before = venue.publish(lone=[event("Orage")], year=[event("Loto"), event("Bal", "2099-04-01")])
    venue.messages()
    moved = event("Bal", "2100-04-01", NO_YEAR)
    assert venue.publish(lone=[event("Orage", "2020-03-05", NO_YEAR)], year=[event("Loto"), moved]) == before
    assert {title: one["details"]["published"] for title, one in venue.waiting().items()} == {
        title: before[title]["id"] for title in ("Orage", "Bal")
    }
    assert (venue.messages(), None in project.column("select due_at from documents")) == ([], False)

    unsure = event("Orage", "2020-03-05", NO_YEAR, "status: of another day?", status="cancelled")
    after = venue.publish(lone=[unsure], year=[event("Loto"), moved | {"status": "cancelled"}])
    assert after == before | {"Bal": before["Bal"] | {"status": "cancelled"}}
    assert venue.messages() == ["events.cancelled"]

    assert venue.publish(lone=[event("Orage")], year=[event("Loto"), event("Bal", "2099-04-01")]) == before
    assert venue.waiting() == {}


def test_doubtful_records_hold_no_run(project, venue):
    names = [f"page{number}" for number in range(12)]
    venue.check(**{name: [event(name)] for name in names})
    empty = event("", "2091-01-01", "kind: it may be a list", venue=None, city=None, price_min=None)
    assert (
        venue.check(**{name: [empty | {"title": f"Accueil {name}"}] for name in names})["verdict"]
        == "accepted"
    )
    assert project.current("title") == sorted(names)
    assert project.json("status")["waiting"] == {"events": 12}


def test_answers_outlast_a_replay_and_go_with_a_forgotten_page(project, web):
    doubt = {"subject": "Roads", "doubtful": True}
    web.pages |= {f"/{n}": {"reference": f"N{n}", **doubt} for n in (1, 2, 3)} | {
        "/": listing("/1", "/2", "/3")
    }
    project.notice_pages("town", web.url)
    project.run()
    first, second, third = project.json("review", "notices")["review"]
    assert first["details"]["flags"] == ["approval: its reader is in doubt"]
    project.glaneur("approve", first["id"])
    project.glaneur("reject", second["id"])
    published = project.export("notices")
    assert [(item["reference"], item["flags"]) for item in published] == [("N1", [])]

    file = project.settings.datasets / "notices" / "dataset.py"
    file.write_text(file.read_text().replace('"reader": 1', '"reader": 2'))
    for options in (("--from", "extract", "--stale"), ("--undo",)):
        project.glaneur("replay", *options)
        assert (project.export("notices"), project.json("review", "notices")["review"]) == (
            published,
            [third],
        )
    assert project.count("readings") == 6

    for page in ("2", "3"):
        project.glaneur("forget", f"{web.url}/{page}", "--yes")
    assert [one["kind"] for one in project.json("decisions")["decisions"]] == ["approve"]
    assert project.column("select distinct id::text from screened_records") == [first["id"]]


def test_under_all_an_import_waits_and_changing_the_setting_unpublishes_nothing(project, tmp_path):
    def imported(*rows):
        file = tmp_path / "agenda.csv"
        file.write_text("\n".join(("id,title,start,status", *rows)))
        project.glaneur("import", str(file))
        return [(one["title"], one["start_date"], one["status"]) for one in project.export("events")]

    imported("1,Loto,2099-03-05,", "2,Bal,2099-03-06,")
    project.environment["GLANEUR_APPROVE"] = "ALL"
    rows = ("1,Loto,2099-03-09,", "2,Bal,2099-03-06,cancelled", "3,Foire,2099-03-07,")
    assert imported(*rows) == [("Loto", "2099-03-05", "scheduled"), ("Bal", "2099-03-06", "cancelled")]
    project.environment["GLANEUR_APPROVE"] = "none"
    assert [(one["item"], one["details"]["flags"]) for one in project.json("review")["review"]] == [
        (item, ["approval: every record waits for a person"])
        for item in ("2099-03-07 Foire", "2099-03-09 Loto")
    ]
    project.environment["GLANEUR_APPROVE"] = "some"
    assert "GLANEUR_APPROVE" in project.glaneur("review", status=2).stderr


def test_flags_reach_every_export_and_the_webhook_until_the_field_is_corrected(project, venue):
    receiver = Receiver()
    project.environment |= {"GLANEUR_WEBHOOK_URL": receiver.url, "GLANEUR_WEBHOOK_SECRET": SECRET}
    project.environment["GLANEUR_APPROVE"] = "none"
    try:
        events = venue.publish(year=[event("Loto"), event("Bal", "2099-04-01", NO_YEAR)])
        assert {title: one["flags"] for title, one in events.items()} == {"Loto": [], "Bal": [NO_YEAR]}
        assert json.dumps(receiver.taken).count(NO_YEAR) == 1
        for format in ("csv", "ics", "jsonld"):
            assert project.glaneur("export", "events", "--format", format).stdout.count(NO_YEAR) == 1
        project.glaneur("correct", events["Bal"]["id"], "start_date", "2099-04-01")
        assert venue.events()["Bal"]["flags"] == []
    finally:
        receiver.stop()


def test_a_new_version_of_a_format_reads_an_unchanged_page_again_only_when_asked(project, venue):
    venue.check(lone=[event("Orage")])
    captures_more = "lambda raw: capture_json(raw).model_copy(update={'title': 'New'}), read, {'reader': 2}"
    source = venue.dataset_file.read_text()
    venue.dataset_file.write_text(source.replace('capture_json, read, {"reader": 1}', captures_more))
    project.rows("update documents set due_at = '2020-01-01'")
    counters = project.check()["hall"]["counters"]
    assert (counters["revisited"], counters["records"]) == (1, 0)
    assert venue.check()["counters"]["records"] == 1


def test_rejecting_a_change_keeps_what_was_published_even_if_that_once_waited(project, venue):
    venue.check(lone=[event("Orage", "2099-03-05", NO_YEAR)])
    venue.check(lone=[event("Orage")])
    venue.check(lone=[event("Orage", "2099-03-05", NO_YEAR, price_min=99)])
    (waiting,) = venue.waiting().values()
    with project.workspace.database() as db:
        assert answer(db, project.settings, "reject", [waiting["id"]], None)
        assert not answer(db, project.settings, "reject", [waiting["id"]], None)
    assert (list(map(float, project.current("price_min"))), venue.waiting()) == ([12], {})
