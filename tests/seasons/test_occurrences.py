"""An event keeps its id while it moves, and is left alone once it has taken place."""

from datetime import UTC, datetime

import pytest

from tests.scripted_model import ScriptedModel
from tests.seasons.venue import Venue, agenda, plain, show
from tests.web import Reply

TUESDAYS = "Tous les mardis à {}, du 2 février au 30 mars 2027"


@pytest.fixture
def halle(project, web, clock):
    with ScriptedModel() as model:
        project.use_model(model)
        yield Venue(project, "halle", web)


def told(project):
    """Return the kinds of webhook message written since the last call."""
    return sorted(project.column("delete from outbox returning split_part(topic, '.', 2)"))


def test_sittings_that_move_keep_their_ids_corrections_and_hiding(project, halle, clock):
    halle.put(
        orage=show("Orage", "2027-03-05T20:00", "2027-03-12T20:00", "2027-03-19T20:00"),
        yoga=plain("Yoga du soir", TUESDAYS.format("18h")),
    )
    project.run()
    before = agenda(project)
    project.glaneur("discard", before["Orage 2027-03-05T20:00"]["id"])
    project.glaneur("correct", before["Orage 2027-03-19T20:00"]["id"], "audience", "Dès 8 ans")
    told(project)

    halle.put(
        orage=show("Orage", "2027-03-05T20:30", "2027-03-12T20:00", "2027-03-20T20:00"),
        yoga=plain("Yoga du soir", TUESDAYS.format("18h30")),
    )
    clock.advance(days=7)
    project.run()
    after = agenda(project)
    assert {one["id"] for one in before.values()} - {one["id"] for one in after.values()} == {
        before["Orage 2027-03-05T20:00"]["id"]
    }
    assert len(after) == len(before) - 1
    assert after["Orage 2027-03-20T20:00"]["audience"] == "Dès 8 ans"
    assert after["Yoga du soir 2027-03-30T18:30"]["id"] == before["Yoga du soir 2027-03-30T18:00"]["id"]
    assert after["Yoga du soir 2027-02-02T18:00"] == before["Yoga du soir 2027-02-02T18:00"]
    assert told(project) == ["updated"] * 9


def test_a_reused_page_gives_a_new_event_and_the_past_one_stays_as_it_was(project, halle, other_web, clock):
    mairie = Venue(project, "mairie", other_web, "")
    halle.put(
        foire=show("Foire", "2027-02-03T10:00"),
        bal=show("Bal", "2027-02-03T20:00"),
        orage=show("Orage", "2027-02-03T20:00"),
        brume=show("Brume", "2027-02-03T18:00"),
        givre=show("Givre", "2027-02-03T15:00", notice="Spectacle reporté"),
    )
    mairie.put(**{name: show(name.title(), f"2027-02-03T{at}", price=7) for name, at in OTHERS.items()})
    project.run()
    project.glaneur("correct", agenda(project)["Foire 2027-02-03T10:00"]["id"], "status", "cancelled")
    project.glaneur("discard", agenda(project)["Bal 2027-02-03T20:00"]["id"])
    before = agenda(project)
    postponed = before.pop("Givre 2027-02-03T15:00")
    clock.advance(days=20)
    project.check()
    told(project)

    halle.put(
        foire=show("Foire", "2028-02-02T10:00"),
        bal=show("Bal", "2027-03-03T20:00"),
        orage=show("Orage : retour en images", "2027-02-03T21:30", price=0),
        brume=show("Neige", "2027-04-01T18:00"),
        givre=show("Givre", "2027-05-05T15:00"),
    )
    clock.advance(days=7)
    project.run()
    after = agenda(project)
    assert {name: after[name] for name in before} == before
    assert {name: one["status"] for name, one in after.items() if name not in before} == dict.fromkeys(
        (
            "Foire 2028-02-02T10:00",
            "Bal 2027-03-03T20:00",
            "Neige 2027-04-01T18:00",
            "Givre 2027-05-05T15:00",
        ),
        "scheduled",
    )
    assert after["Givre 2027-05-05T15:00"]["id"] == postponed["id"]
    assert told(project) == ["created"] * 3 + ["updated"]

    brume = before["Brume 2027-02-03T18:00"]
    project.glaneur("correct", brume["id"], "price_min", "3")
    assert agenda(project)["Brume 2027-02-03T18:00"]["price_min"] == 3
    project.glaneur("undo", *project.column("select max(id)::text from decisions"))
    assert agenda(project) == after
    project.glaneur("undo", *project.column("select min(id)::text from decisions"))
    assert agenda(project)["Foire 2027-02-03T10:00"]["status"] == "scheduled"


OTHERS = {"orage": "20:00", "brume": "18:00"}


def test_a_cancellation_stands_until_its_source_takes_it_back(project, halle, other_web, clock):
    mairie, day = Venue(project, "mairie", other_web, ""), "2027-03-05T20:00"
    stays = {name: show(name, day) for name in ("Aube", "Midi", "Soir", "Nuit", "Zenith", "Lune", "Astre")}
    names = ("Orage", "Brume", "Givre", "Neige")
    halle.put(**stays, **{name: show(name, day, notice="Spectacle annulé") for name in names})
    halle.put(**{name: show(name, day) for name in ("Grele", "Vent", "Pluie", "Rosee")})
    mairie.put(Orage=show("Orage", day), Neige=show("Neige", day))
    project.run()
    ids = {one["title"]: one["id"] for one in project.export("events")}

    def statuses():
        events = project.export("events")
        assert sorted(one["id"] for one in events) == sorted(ids.values())
        return {one["title"]: one["status"] for one in events if one["status"] != "scheduled"}

    project.glaneur("correct", ids["Rosee"], "status", "cancelled")
    halle.put(Pluie=show("Pluie", day, notice="Spectacle annulé"))
    project.check("--revisit")
    halle.remove(*names, "Vent", "Pluie", "Rosee")
    halle.put(Grele=plain("Grele", "Spectacle annulé. Les billets seront remboursés."))
    for _ in range(2):
        clock.advance(days=1)
        project.check()
    clock.advance(days=5)
    project.run(status=1)
    assert statuses() == {
        **dict.fromkeys((*names, "Grele", "Pluie", "Rosee"), "cancelled"),
        "Vent": "withdrawn",
    }

    mairie.put(Brume=show("Brume", day), Vent=show("Vent", day))
    halle.put(reprise=show("Neige", day), encore=show("Givre", day), Grele=show("Grele", "2027-03-09T20:00"))
    clock.advance(days=7)
    project.run()
    project.glaneur("undo", *project.column("select max(id)::text from decisions"))
    assert statuses() == {**dict.fromkeys(("Orage", "Brume", "Pluie"), "cancelled"), "Rosee": "withdrawn"}


def unread(project):
    return project.column(
        "select message from incidents where kind = 'failing_documents' and closed_at is null"
    )


@pytest.mark.parametrize(
    ("title", "prints_the_time"), [("Merci de patienter", False), ("Un instant", True), ("Concert", True)]
)
def test_a_waiting_room_replaces_nothing_and_someone_is_told(project, halle, clock, title, prints_the_time):
    shows = {f"n{day}": show(f"Concert {day}", f"2027-03-{day}T20:00") for day in range(10, 22)}
    halle.put(**shows)
    project.check()
    before = project.current("title")
    for days, names in ((7, ["n10"]), (1, ["n10", "n11"]), (7, ["n10", "n11"]), (1, ["n10", "n11"])):
        clock.advance(days=days)
        stamp = f"Le {clock.now:%d/%m/%Y à %Hh%M}" if prints_the_time else ""
        halle.put(**dict.fromkeys(names, plain(title, "Vous serez redirigé sous peu.", stamp)))
        project.check(status=1)
        assert project.current("title") == before
    assert "2 of 12 documents failed" in unread(project)[0]

    halle.put(**shows)
    clock.advance(days=1)
    project.check()
    assert (unread(project), project.current("title")) == ([], before)


def test_an_open_exhibition_outlasts_its_first_day_and_a_page_that_cannot_be_read(project, halle, clock):
    halle.put(expo=plain("Exposition Lumières", "Du 6 mars au 30 mai 2027", "Entrée libre"))
    project.check()
    before = project.rows("select part, fields from current_records")
    clock.set(datetime(2027, 4, 1, 2, tzinfo=UTC))
    halle.put(expo=plain("Exposition Lumières", "Jusqu'au 30 mai", "Entrée libre"))
    project.check()
    assert project.count("readings") == 2
    halle.put(expo=plain("Exposition Lumières", "Tout le printemps", "Entrée libre"))
    for days in (7, 1, 1):
        clock.advance(days=days)
        project.check(status=1)
    assert project.rows("select part, fields from current_records") == before
    assert "so they stay" in unread(project)[0]

    clock.set(datetime(2027, 6, 1, 2, tzinfo=UTC))
    project.check()
    assert (unread(project), project.rows("select part, fields from current_records")) == ([], before)


def test_another_show_takes_over_a_page_at_the_second_look(project, halle, clock):
    halle.put(a=show("Orage", "2027-03-05T20:00", structured=False))
    project.check()
    before = project.column("select part from current_records")
    halle.put(a=show("Neige", "2027-04-09T20:00", structured=False))
    clock.advance(days=7)
    project.check(status=1)
    clock.advance(days=1)
    project.check()
    assert project.current("title") == ["Neige"]
    assert project.column("select part from current_records") != before


def test_each_upcoming_page_is_seen_within_a_week_and_nightly_at_the_end_on_a_short_budget(
    project, halle, web, clock
):
    project.environment["GLANEUR_REVISITS_PER_NIGHT"] = "5"
    later = {f"later{day}": show(f"Concert {day}", f"2027-06-{day}T20:00") for day in range(10, 26)}
    past = {f"past{day}": show(f"Bal {day}", f"2026-11-{day}T20:00") for day in range(10, 14)}
    halle.put(**past, **later, soon=show("Orage", "2027-02-13T20:00"))
    nights = []
    for _ in range(14):
        project.check()
        nights.append(set(web.asked()) - {"/", "/robots.txt"})
        clock.advance(days=1)
    assert max(map(len, nights[1:])) == 5
    assert all("/soon" in night for night in nights[5:13])
    for first in range(1, 8):
        assert set().union(*nights[first : first + 7]) >= {f"/{name}" for name in later}
    assert set().union(*nights[1:]) >= {f"/{name}" for name in past}


def test_a_past_page_is_left_alone_once_unlisted_and_a_failing_one_is_tried_each_night(
    project, halle, web, clock
):
    halle.put(past=show("Bal", "2027-01-20T20:00"), orage=show("Orage", "2027-06-05T20:00"))
    project.check()
    halle.remove("past")
    halle.put(orage=Reply(status=403))
    clock.advance(days=6)
    for _ in range(5):
        web.asked()
        clock.advance(days=1)
        project.check(status=1)
        assert set(web.asked()) - {"/", "/robots.txt"} == {"/orage"}
    assert "1 of 1 documents failed" in unread(project)[0]


def test_an_archive_that_is_reworded_emptied_or_taken_down_holds_no_run_and_alerts_nobody(
    project, halle, clock
):
    days = range(10, 22)
    halle.put(**{f"n{day}": show(f"Bal {day}", f"2027-02-{day}T20:00") for day in days})
    project.check()
    before = project.rows("select fields from current_records order by document_id")
    clock.advance(days=450)
    halle.put(**{f"n{day}": show(f"Bal {day}", f"2027-02-{day}T20:00", price=0) for day in days[:6]})
    halle.put(**{f"n{day}": plain(f"Bal {day}", "Cet événement est terminé.") for day in days[6:]})
    assert project.check()["halle"]["verdict"] == "accepted"
    assert project.rows("select fields from current_records order by document_id") == before
    halle.put(**{f"n{day}": Reply(status=404) for day in days})
    for _ in range(2):
        clock.advance(days=30)
        project.check(status=1)
        assert unread(project) == []
        halle.put(n10=Reply(status=403))


def test_a_calendar_that_splits_a_series_and_a_list_that_rewords_its_items(project, web, clock):
    def calendar(*series):
        events = (
            f"BEGIN:VEVENT\nUID:{uid}\nSUMMARY:Chorale\nDTSTART:202702{start}00\n"
            f"RRULE:FREQ=WEEKLY;COUNT={count}\nEND:VEVENT\n"
            for uid, start, count in series
        )
        web.pages["/a.ics"] = f"BEGIN:VCALENDAR\nVERSION:2.0\n{''.join(events)}END:VCALENDAR\n"

    def items(**dates):
        cards = (
            f"<div><h3>{title.rstrip('_')}</h3><p>{day}</p><p>Lieu : La Halle</p></div>"
            for title, day in dates.items()
        )
        web.pages["/"] = plain("Agenda").replace("</main>", "".join(cards))

    project.connector("mjc", f'yield from icalendar(site, "{web.url}/a.ics")')
    project.connector("mairie", f'yield from site.get("{web.url}").items("main div")')
    calendar(("a", "04T1800", 4))
    items(
        Loto="9 mars 2027 à 15h",
        Loto_="11 mai 2027 à 15h",
        Bal="20 mars 2027 à 21h",
        Foire="10 avril 2027 à 9h",
    )
    with ScriptedModel() as model:
        project.use_model(model)
        project.run()
        before = {one["id"]: name for name, one in agenda(project).items()}
        clock.advance(days=7)
        calendar(("a", "04T1800", 1), ("a_R20270211", "11T1830", 3))
        items(Loto="10 mars 2027 à 15h", Loto_="11 mai 2027 à 15h", Bal="Annulé", Foire="Date à venir")
        project.run(status=1)
    assert {before[one["id"]]: (name[-11:], one["status"]) for name, one in agenda(project).items()} == {
        "Chorale 2027-02-04T18:00": ("02-04T18:00", "scheduled"),
        **{f"Chorale 2027-02-{day}T18:00": (f"02-{day}T18:30", "scheduled") for day in (11, 18, 25)},
        "Loto 2027-03-09T15:00": ("03-10T15:00", "scheduled"),
        "Loto 2027-05-11T15:00": ("05-11T15:00", "scheduled"),
        "Bal 2027-03-20T21:00": ("03-20T21:00", "cancelled"),
        "Foire 2027-04-10T09:00": ("04-10T09:00", "scheduled"),
    }
