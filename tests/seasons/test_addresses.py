"""A document outlives its address."""

from datetime import timedelta

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from glaneur.acquire.recognition import digest
from tests.scripted_model import ScriptedModel
from tests.seasons.moving_venue import FIRST_DAY, Venue, current, log_codes, page, redirect
from tests.web import Reply, listing, prose_site


@pytest.fixture
def venue(project, web, other_web, clock):
    venue = Venue(web)
    venue.serve("/a/{}")
    venue.list("/a/{}")
    project.event_site("halle", web.url, f'version=1, timezone="Europe/Paris", origins=["{other_web.url}"]')
    with ScriptedModel() as model:
        project.use_model(model)
        yield venue


@pytest.fixture
def night(project, clock):
    def night(*arguments, days=1, status=0):
        clock.advance(days=days)
        return project.check(*arguments, status=status)["halle"]["counters"]

    return night


def documents(project):
    return {title: document for title, (document, _) in current(project).items()}


def test_events_keep_their_ids_and_decisions_when_the_site_moves_to_another_host(
    project, venue, night, other_web
):
    project.run()
    ids = {event["title"]: event["id"] for event in project.export("events")}
    project.glaneur("discard", ids.pop("neige"), "--reason", "private")
    new = other_web.url + "/saison/{}"
    venue.note = "Notre nouveau site"
    venue.serve("/saison/{}", other_web)
    venue.redirect("/a/{}", new)
    venue.list(new)
    assert night(days=31)["new"] == 0
    assert "documents_moved" in log_codes(project)

    venue.drop("/a/{}")
    venue.days["orage"] += timedelta(days=1)
    night(days=31)
    project.run()
    events = {event["title"]: event for event in project.export("events")}
    assert {title: event["id"] for title, event in events.items()} == ids
    assert (events["orage"]["start_date"], events["orage"]["status"]) == ("2027-06-02", "scheduled")
    assert [source["url"] for source in events["orage"]["sources"]] == [new.format("orage")]
    for url in (venue.web.url + "/a/orage", new.format("orage")):
        assert [item["id"] for item in project.json("explain", url)["items"]] == [ids["orage"]]

    project.glaneur("replay", "--from", "list", "--dry-run")
    assert (project.count("documents"), project.count("replay_links")) == (4, 0)


STEPS = st.tuples(
    st.sampled_from("abc"),
    st.sampled_from(["redirects", "is dropped", "still serves"]),
    st.sampled_from(["at once", "later", "both"]),
    st.booleans(),
)


@settings(max_examples=3, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.lists(STEPS, min_size=1, max_size=2))
@example([("b", "redirects", "later", True), ("c", "is dropped", "both", False)])
@example([("a", "still serves", "both", False), ("b", "is dropped", "at once", True)])
def test_documents_last_through_any_changes_of_address(project, venue, night, steps):
    if not project.count("documents"):
        night()
    before = documents(project)
    for folder, old_address, listed, edited in steps:
        old = project.column("select substring(url from '/[abc]/') from current_records")[0] + "{}"
        if (new := f"/{folder}/{{}}") == old:
            continue
        venue.note += " Nouveau." * edited
        venue.serve(new)
        if old_address == "redirects":
            venue.redirect(old, new)
        if listed == "both" or (listed == "later" and old_address != "is dropped"):
            venue.list(*((old, new) if listed == "both" else (old,)))
            night("--revisit")
        if old_address == "is dropped":
            venue.drop(old)
        venue.list(new)
        night()
        venue.drop(old)
        venue.days["orage"] += timedelta(days=1)
        night("--revisit")
        assert current(project) == {name: (before[name], day) for name, day in venue.days.items()}
        assert project.states() == {"extracted": 4}


def test_an_alias_takes_over_from_a_listed_address_that_dies_and_a_copy_can_become_a_show(
    project, venue, night
):
    night()
    before = documents(project)
    venue.serve("/b/{}")
    venue.list("/a/{}", "/b/{}")
    assert night()["discarded"] == 4
    venue.web.pages |= {"/a/orage": Reply(status=404), "/b/brume": page("grêle", FIRST_DAY)}
    night(days=31, status=1)
    night(status=1)
    assert documents(project).items() > before.items()
    assert "grêle" in documents(project)
    assert project.column("select url from documents where id = %s", before["orage"])[0].endswith("/b/orage")


def test_a_page_that_cannot_be_read_as_it_moves_is_followed(project, venue, night, web):
    night()
    before = documents(project)
    venue.serve("/b/{}-2027")
    venue.redirect("/a/{}", "/b/{}-2027")
    venue.list("/b/{}-2027")
    web.pages["/b/orage-2027"] = web.pages["/b/brume-2027"] = (
        "<html><title>La Halle</title><div id=app></div>"
    )
    night(status=1)
    assert documents(project) == before
    assert dict(project.rows("select substring(url from '/b/(.*)-'), id from documents")) == before


def test_the_aliases_of_an_earlier_release_heal(project, venue, night):
    night()
    before = documents(project)
    venue.serve("/b/{}")
    venue.drop("/a/{}")
    venue.list("/b/{}")
    project.rows("update documents set landing = replace(url, '/a/', '/b/')")
    project.rows(
        "insert into documents (site, key, url, format, state, landing, is_alias, discarded_reason, due_at) "
        "select site, landing, landing, format, 'discarded', landing, true, '{}', due_at from documents"
    )
    night()
    assert (documents(project), project.states()) == (before, {"extracted": 4})


def test_a_removed_page_goes_wherever_it_leads_and_a_waiting_room_takes_none(project, venue, night, web):
    venue.days |= {
        name: FIRST_DAY + timedelta(days=20 + at) for at, name in enumerate(["bise", "pluie", "vent"])
    }
    venue.serve("/a/{}")
    venue.list("/a/{}")
    night()
    before = documents(project)
    del venue.days["orage"]
    venue.days["grêle"] = FIRST_DAY
    venue.list("/a/{}")
    web.pages |= {
        "/a/gr%C3%AAle": page("grêle", FIRST_DAY),
        "/a/orage": redirect("/a/gr%C3%AAle"),
        "/a/brume": redirect("/a/givre"),
        "/a/bise": redirect("/queue"),
        "/a/pluie": redirect("/queue"),
        "/queue": "<html><title>Attention Required!</title><body><p>Please complete the captcha.",
    }
    night("--revisit", status=1)
    night("--revisit", status=1)
    after = documents(project)
    assert after.pop("grêle") not in before.values()
    assert after == {name: before[name] for name in before.keys() - {"orage", "brume"}}


def test_a_link_with_a_fresh_stamp_stays_one_source_and_is_asked_only_when_due(
    project, venue, night, web, clock
):
    def restamp():
        stamp = int(clock.now.timestamp())
        links = {
            "orage": f"/a/orage?_={stamp}",
            "brume": f"/a/brume?id=7&token={digest(stamp)[:12]}",
            "givre": f"/s/{stamp:x}/givre",
            "neige": f"/a/neige?n={clock.now.day}",
        }
        web.pages[links["givre"]] = web.pages["/a/givre"]
        web.pages["/"] = listing(*links.values())
        web.asked()
        return links

    clock.advance(days=1)
    restamp()
    project.run()
    before = project.export("events")
    for asked in (4, 2, 0):
        clock.advance(days=1)
        restamp()
        counters = project.check()["halle"]["counters"]
        assert (counters["visited"], counters["new"], counters["records"]) == (asked, 0, 0)
    clock.advance(days=31)
    links = restamp()
    assert project.run()["halle"]["counters"]["records"] == 0
    assert sorted(web.asked()) == sorted(["/", *links.values()])
    assert (project.export("events"), project.count("item_versions")) == (before, 4)

    project.glaneur("forget", web.url + links["orage"], "-y")
    clock.advance(days=1)
    restamp()
    night()
    assert project.count("documents") == 3
    assert project.count("fetches where url like '%orage%'") == 0


def test_a_page_that_a_model_read_costs_no_call_at_its_new_address(project, venue, night, web):
    prose_site(web, 3)
    assert night()["model_calls"] > 0
    web.pages |= {f"/new/{number}": web.pages.pop(f"/{number}") for number in range(3)}
    web.pages["/"] = listing(*(f"/new/{number}" for number in range(3)))
    counters = night()
    assert (counters["model_calls"], counters["new"], project.count("documents")) == (0, 0, 3)


def test_an_id_that_grows_is_no_stamp(project, venue, night, web):
    for number in range(3):
        ids = (20270001 + number, 20270002 + number)
        web.pages |= {f"/yoga?id={id}": page("yoga", FIRST_DAY + timedelta(days=id % 10)) for id in ids}
        web.pages[f"/yoga?id={ids[0] - 1}"] = Reply(status=404)
        web.pages["/"] = listing(*(f"/yoga?id={id}" for id in ids))
        night()
    assert project.count("documents") == project.count("readings") == 4


def test_pages_are_known_by_their_names_when_every_slug_changes_and_the_old_ones_die(project, venue, night):
    night()
    before = documents(project)
    venue.drop("/a/{}")
    venue.note = "Notre nouveau site"
    venue.days["orage"] += timedelta(days=1)
    venue.serve("/evenement/202-{}-saison")
    venue.list("/evenement/202-{}-saison")
    night()
    assert documents(project) == before
