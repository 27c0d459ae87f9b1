"""Shows that several sites list and one of them moves. Each has its own title, so one build serves them all.

`v` is the venue's site, and `a`, `b` and `c` are agendas. A night says what each page now gives: "v 12" is
the 12th of March at 20:00, "v 5@17:00 12" two sittings, "v -" a page that is gone, and "v2" a second page.
After "=" come the live events, the one that must keep the first night's id first.
"""

# ruff: noqa: F811
from datetime import UTC, datetime

from tests.merging.agenda import keys_of
from tests.merging.conftest import agenda  # noqa: F401
from tests.scripted_model import ScriptedModel
from tests.seasons.venue import Venue, show

STORIES = {
    "Orage": ["v 5, a 5, b 5 = 5 abv", "v 12 = 12 abv", "v 19 = 19 abv", "v 5 = 5 abv"],
    "Brume": ["a 5 = 5 a", "v 5 = 5 av", "v 5@17:00 = 5@17:00 av", "a 5@17:00 = 5@17:00 av"],
    "Givre": ["v 5 = 5 v", "v 12 = 12 v", "a 5 = 12 av", "b 12, c 5 = 12 abcv"],
    "Neige": ["v 5, a 5 = 5 av", "a 12 = 5 av", "v 12 = 12 av", "v 5 = 5 av"],
    "Pluie": ["v 5, a 5 = 5 av", "v 12 = 12 av", "a 19 = 12 av", "b 19 = 12 abv"],
    "Grêle": ["a 5, b 5, c 5 = 5 abc", "b 12 = 12 abc", "c 12 = 12 abc", "b 5 = 5 abc"],
    "Rosée": ["v 5, a 5, b 5 = 5 abv", "v 12 = 12 abv", "v2 5 = 12 abv, 5 v", "c 5 = 12 abv, 5 cv"],
    "Tempête": ["v 5, a 5 = 5 av", "v 12 = 12 av", "v 12 5 = 12 av, 5 v"],
    "Éclair": ["v 5, a 5 = 5 av", "v 12 = 12 av", "v - =", "a 12 = 12 a"],
    "Foudre": ["v 5, a 5 = 5 av", "v 5@20:30 = 5@20:30 av", "v - =", "b 5 ="],
    "Nuage": ["v 5, a 5, b 5 = 5 abv", "v 12, b 12 = 12 abv", "v - = 12 ab"],
    "Vent": ["v 5, a 5 = 5 av", "a 12 = 5 av", "a - = 5 v"],
    "Bise": ["v 5, a 5 = 5 av", "v - = 5 a"],
    "Mistral": ["v 5, a 5 = 5 av", "v 12 = 12 av", "a2 12 = 12 aav"],
    "Zéphyr": ["v 5, v2 12, a 5 = 5 av, 12 v", "a 12 = 5 v, 12 av"],
    "Alizé": ["a 5, a2 12, b 5 = 5 ab, 12 a", "b 12 = 5 a, 12 ab"],
    "Sirocco": ["v 5, a 5, a2 5@20:45 = 5 av, 5@20:45 a", "v 12 = 12 av, 5@20:45 a"],
    "Cyclone": ["v 5 6, a 5, a2 6 = 5 av, 6 av", "v 5@20:30 6@20:30 = 5@20:30 av, 6@20:30 av"],
    "Typhon": [
        "v 5@14:00 5@15:00, a 5@14:00, a2 5@15:00 = 5@14:00 av, 5@15:00 av",
        "v 5@14:30 5@15:30 = 5@14:30 av, 5@15:30 av",
    ],
    # The 2nd of March passes between the third night and the fourth.
    "Averse": ["v 2, a 2 = 2 av", "v 12 = 12 av", "= 12 av", "a - = 12 v"],
    "Ondée": ["v 2 = 2 v", "a 2 = 2 av", "= 2 av", "v 12 = 12 v, 2 a"],
}
NIGHTS = [datetime(2027, *day, 2, tzinfo=UTC) for day in ((2, 1), (2, 8), (2, 15), (3, 3))]


def sitting(text):
    day, _, time = text.partition("@")
    return {"start_date": f"2027-03-{int(day):02}", "start_time": time or "20:00"}


def shown(event):
    time = "" if event["start_time"] == "20:00" else f"@{event['start_time']}"
    return f"{int(event['start_date'][-2:])}{time} {''.join(key[0] for key in keys_of(event).split())}"


class Sites:
    def __init__(self, agenda, clock):
        self.agenda, self.clock = agenda, clock
        for site in "abc":
            for number in range(40):
                agenda.state(f"{site}/{number}", "Loto", venue=f"Bar {site}{number}", seen=clock.now)

    def state(self, page, title, *sittings, **fields):
        defaulted = ["venue"] * page.startswith("v")
        fields = {"title": title, **sitting("5"), "seen": self.clock.now, **fields}
        return self.agenda.state(
            f"{page}/{title}", fields.pop("title"), *sittings, defaulted=defaulted, **fields
        )

    def play(self, title, night):
        for change in filter(None, night.partition("=")[0].strip().split(", ")):
            page, *sittings = change.split()
            if sittings == ["-"]:
                self.agenda.drop(f"{page}/{title}")
            else:
                self.state(page, title, *map(sitting, sittings))

    def publish(self, *options):
        self.agenda.project.glaneur("publish", "--allow-withdrawals", "events", *options)
        return [event for event in self.agenda.project.export("events") if event["title"] != "Loto"]


def test_a_moved_show_keeps_its_id_and_its_stale_copies(agenda, clock):
    sites, ids = Sites(agenda, clock), {}
    for number, now in enumerate(NIGHTS):
        clock.set(now)
        tonight = {title: nights[number] for title, nights in STORIES.items() if number < len(nights)}
        for title, night in tonight.items():
            sites.play(title, night)
        events = sites.publish()
        found, expected = {}, {}
        for title, night in tonight.items():
            wanted = list(filter(None, night.partition("=")[2].strip().split(", ")))
            live = {shown(e): e["id"] for e in events if e["title"] == title and e["status"] != "withdrawn"}
            first = ids.setdefault(title, live.get(wanted[0]) if wanted else None)
            found[title] = sorted(live), [name for name, item in live.items() if item == first]
            expected[title] = sorted(wanted), wanted[:1]
        assert found == expected, now
        if number == 1:
            assert [topic for topic, item in agenda.messages() if item == ids["Orage"]][-1] == "updated"
            (asked,) = (question for question in agenda.review() if question["id"] == ids["Orage"])
            assert [(claim["site"], claim["value"]) for claim in asked["details"]["claims"]] == [
                ("a", "2027-03-05"),
                ("b", "2027-03-05"),
                ("v", "2027-03-12"),
            ]
    assert sites.publish("--full-refresh") == events


def test_a_stale_copy_says_nothing_of_the_new_sitting_and_an_edit_changes_only_its_field(agenda, clock):
    sites = Sites(agenda, clock)
    for title in ("Orage", "Brume", "Givre", "Neige"):
        sites.state("v", title)
        sites.state("a", title, end_time="21:30")
    sites.state("v", "Givre", status="postponed")
    for site in "av":
        sites.state(site, "Terres", end_date="2027-03-07")
    sites.state("b", "Terres", sitting("6"))
    sites.state("a", "Pluie", description="By a", price_min=5)
    sites.state("b", "Pluie", description="By b", price_min=5)
    sites.state("v", "Tango", *({**sitting(day), "part": day} for day in ("5", "12", "19")))
    before = {keys_of(event): event for event in sites.publish()}

    clock.advance(days=1)
    sites.state("v", "Orage", sitting("12"))
    sites.state("a", "Orage", end_time="21:30", status="postponed", description="New")
    sites.state("v", "Brume", sitting("5@23:00"))
    sites.state("v", "Terres", sitting("19"), end_date="2027-03-21")
    sites.state("b", "Pluie", description="By b", price_min=6)
    sites.state("v", "Tango", {**sitting("19@20:30"), "part": "19", "title": "COMPLET - Tango"})
    agenda.db.execute("insert into sites (name) values ('w')")
    agenda.db.execute("update documents set site = 'w', first_site = site where key = 'v/Tango'")
    # As a replay does, this reads the last fetch again.
    run = sites.state("v", "Neige", sitting("12"))
    agenda.db.execute(
        """
        alter table readings disable trigger unchangeable;
        update readings set fetch_id = (
            select min(fetch_id) from readings as own where own.document_id = readings.document_id
        ) where run_id = {run}
        """.format(run=run)  # noqa: UP032
    )
    clock.set(datetime(2027, 3, 5, 2, tzinfo=UTC))
    agenda.project.glaneur("publish", "--allow-withdrawals", "events")
    clock.advance(days=3)
    sites.state("v", "Givre", sitting("19"))
    sites.publish()
    events = agenda.events()

    def said(keys, *names):
        assert events[keys]["id"] == before[keys]["id"]
        return [events[keys][name] for name in names]

    assert said("a/Orage v/Orage", "start_date", "status", "description") == [
        "2027-03-12",
        "scheduled",
        "New",
    ]
    assert said("a/Brume v/Brume", "start_time", "end_time") == ["23:00", None]
    assert said("a/Givre v/Givre", "start_date", "status") == ["2027-03-19", "scheduled"]
    assert said("a/Terres b/Terres v/Terres", "start_date", "end_date") == ["2027-03-19", "2027-03-21"]
    assert said("a/Pluie b/Pluie", "description", "price_min") == ["By a", 6]
    assert said("v/Tango", "series_id") == [before["v/Tango"]["series_id"]] != [None]
    assert [events[key]["start_date"] for key in ("a/Neige", "v/Neige")] == ["2027-03-05", "2027-03-12"]


def test_a_split_parts_a_stale_copy_and_a_merge_does_not_leave_the_venue_behind(agenda, clock):
    sites = Sites(agenda, clock)
    for page, title in (("v", "Orage"), ("a", "Orage"), ("a", "Brume"), ("b", "Brouillard")):
        sites.state(page, title)
    ids = {keys: event["id"] for keys, event in agenda.publish().items()}
    sites.state("v", "Orage", sitting("12"))
    sites.state("v", "Brume")
    agenda.project.glaneur("merge", ids["a/Brume"], ids["b/Brouillard"])
    clock.advance(days=1)
    sites.state("v", "Brume", sitting("12"))
    agenda.project.glaneur("split", ids["a/Orage v/Orage"], "a")
    assert {
        keys: event["start_date"] for keys, event in agenda.events().items() if event["title"] != "Loto"
    } == {
        "a/Orage": "2027-03-05",
        "v/Orage": "2027-03-12",
        "a/Brume b/Brouillard v/Brume": "2027-03-12",
    }


def test_a_day_that_is_called_off_leaves_its_range_as_it_was(agenda):
    agenda.state("a1", "Marché", start_date="2099-01-05", end_date="2099-12-20", start_time=None, price_min=0)
    for key in ("b1", "c1", "v1"):
        agenda.state(key, "MARCHÉ !", price_min=3, seen="2099-01-02", defaulted=["venue"])
    before = agenda.publish()["a1 b1 c1 v1"]
    agenda.state("v1", "ANNULÉ - Marché", description="Il neige.")
    agenda.state("v2", "Marché (annulé)", start_date="2099-08-01", end_date="2099-08-15", start_time=None)
    events = agenda.publish()
    for event in (before, events["a1"]):
        assert [
            event[name] for name in ("id", "title", "status", "price_min", "description", "end_date")
        ] == [*(before["id"], "Marché", "scheduled", 0, None, "2099-12-20")]
    assert [(events[keys]["status"], events[keys]["start_date"]) for keys in ("b1 c1 v1", "v2")] == [
        ("cancelled", "2099-03-05"),
        ("cancelled", "2099-08-01"),
    ]


def test_from_pages_a_show_follows_its_venue_and_an_imported_day_leaves_the_year_alone(
    project, web, other_web, clock, tmp_path
):
    def after_importing(name, row):
        (tmp_path / name).write_text(f"title,start_date,end_date,venue,city\n{row},La Halle,Brive\n")
        project.glaneur("import", str(tmp_path / name))
        return [
            (one["title"], one["start_date"], one["status"], one["id"]) for one in project.export("events")
        ]

    with ScriptedModel() as model:
        project.use_model(model)
        halle, town = Venue(project, "halle", web), Venue(project, "town", other_web, 'city="Brive"')
        for site in (halle, town):
            site.put(orage=show("Orage", "2027-03-05T20:00"))
        project.check()
        market, storm = after_importing("year.csv", "Marché,2027-01-02,2027-12-18")
        halle.put(orage=show("Orage", "2027-03-12T17:00"))
        clock.advance(days=7)
        project.check()
    year, moved, day = after_importing("day.csv", "ANNULÉ - Marché,2027-05-01,")
    assert (year, moved) == (market, ("Orage", "2027-03-12", "scheduled", storm[3]))
    assert day[1:3] == ("2027-05-01", "cancelled")
