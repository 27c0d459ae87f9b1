"""Which documents a replay takes, and what reaches the sites and the model."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glaneur.extract.parts import assign_parts, inherited_parts
from glaneur.monitor.status import gather_status
from tests.replay.town import SHOUT
from tests.scripted_model import ScriptedModel
from tests.web import Reply, listing, prose_site


def selected(project, *selectors):
    number = project.json("replay", "--from", "publish", "--dry-run", *selectors)["id"]
    query = "select key from replay_documents join documents on documents.id = document_id"
    keys = project.column(f"{query} where replay_id = %s order by replay_documents.id", number)
    return [key.split("/", 3)[3] for key in keys]


def test_each_selector_narrows_and_recent_days_go_first(project, town, web):
    town.post(3)
    town.post(1, "city")
    web.pages["/town/2"] = {"draft": True}
    project.check()
    project.rows("alter table fetches disable trigger unchangeable")
    for day, path in enumerate(("town/1", "city/0", "town/0", "town/2"), 1):
        project.rows(
            "update fetches set fetched_at = %s where url like %s", f"2026-03-0{day} 12:00Z", f"%{path}"
        )
    project.environment["GLANEUR_TIMEZONE"] = "UTC"
    (number,) = project.column("select id from documents where key like '%town/1'")

    assert selected(project) == ["town/2", "town/0", "city/0", "town/1"]
    assert selected(project, "--site", "city") == ["city/0"]
    assert selected(project, "--since", "2026-03-02", "--before", "2026-03-04") == ["town/0", "city/0"]
    assert selected(project, "--state", "discarded") == ["town/2"]
    assert selected(project, "--id", f"{web.url}/town/0?utm_source=x", str(number)) == ["town/0", "town/1"]
    assert selected(project, "--site", "city", "--id", f"document:{number}") == []
    assert selected(project, "--stale") == []
    file = project.settings.connectors / "city.py"
    file.write_text(file.read_text().replace("version=1", "version=2"))
    assert selected(project, "--stale") == ["city/0"]
    town.replay("--from", "capture", "--stale")
    assert selected(project, "--stale") == []
    file.unlink()
    assert town.replay("--from", "capture", "--site", "city")["documents"]["unchanged"] == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "Give one of"),
        ("--undo --dry-run", "go with --from"),
        ("--from capture town", "--site"),
        ("--from capture --since 2027-02-01 --before 2027-01-01", "No day is"),
        ("--from list --stale", "by site and by date"),
        ("--from capture --site nowhere", "'nowhere'"),
        ("--from capture --id 7", "No item or document"),
        ("--apply 9", "no replay 9"),
        ("--undo", "nothing to undo"),
    ],
)
def test_wrong_usage_names_its_cause(project, arguments, cause):
    assert cause in project.glaneur("replay", *arguments.split(), status=2).stderr
    assert project.count("replays") == 0


def test_only_changed_content_reaches_the_model_and_some_tokens_are_left_to_the_night(project, web):
    prose_site(web, 3)
    project.event_site("margot", web.url)
    with ScriptedModel() as model:
        project.use_model(model, GLANEUR_LLM_PRICE="2")
        project.check()
        model.requests.clear()
        same = project.json("replay", "--from", "capture", "--dry-run")
        assert (same["documents"]["unchanged"], model.requests) == (3, [])

        web.pages["/1"] = web.pages["/1"].replace("chansons", "contes")
        (spent,) = project.column("select tokens from spending")
        project.environment["GLANEUR_LLM_TOKENS_PER_DAY"] = str(spent + 1)
        assert "left to the nightly runs" in project.glaneur("replay", "--from", "fetch", status=1).stderr
        del project.environment["GLANEUR_LLM_TOKENS_PER_DAY"]
        web.asked()
        report = project.json("replay", "--from", "fetch", "--dry-run")
        assert (web.asked(), len(model.pages), report["model"]["calls"]) == (["/1"], 1, 1)
        assert report["model"]["cost"] == report["model"]["tokens"] * 2 / 1e6 > 0

        project.environment["GLANEUR_LLM_MODEL"] = "another"
        assert len(selected(project, "--stale")) == 3


def test_pages_that_a_model_was_asked_about_are_stale_under_another(project, web):
    prose_site(web, 3)
    project.event_site("margot", web.url, 'version=1, timezone="Europe/Paris", venue="Halle", city="Albi"')
    with ScriptedModel() as model:
        project.use_model(model)
        project.check()
        assert len(model.pages) == 3
    assert selected(project, "--stale") == []
    project.environment["GLANEUR_LLM_MODEL"] = "another"
    assert len(selected(project, "--stale")) == 3


def test_from_fetch_downloads_pages_and_feeds_and_a_failure_keeps_its_reading(project, town, web):
    town.post(2)
    web.pages["/feed"] = {"notices": [{"id": 1, "reference": "F1", "subject": "roads"}]}
    project.notice_feed("feed", f"{web.url}/feed")
    project.check()
    web.pages["/feed"]["notices"][:0] = [{"id": 0, "reference": "F0"}]
    web.pages["/feed"]["notices"][1]["subject"] = web.pages["/town/0"]["subject"] = "bridges"
    web.pages["/town/1"] = Reply(status=404)
    web.asked()
    report = town.replay("--from", "fetch", status=1)
    assert sorted(web.asked()) == ["/feed", "/town/0", "/town/1"]
    assert "HTTP 404" in report["errors"][0]["error"]
    assert town.subjects() == {"F1": "bridges", "TOWN0": "bridges", "TOWN1": "roads"}
    assert project.check("feed")["feed"]["counters"]["records"] == 1, "only the new entry"


def test_kept_listings_go_through_a_new_connector_with_no_request(project, town, web):
    def notice(name):
        return {"id": name, "reference": name, "subject": "roads"}

    project.notice_feed("feed", f"{web.url}/feed")
    town.post(1)
    web.pages["/town"] = listing("/town/0") + '<p><a href="/town/extra">One more</a></p>'
    web.pages["/town/extra"] = notice("EXTRA")
    for night in ("OLD", "NEW"):
        web.pages["/feed"] = {"notices": [notice("A")], "more": [notice(night), notice("SECRET")]}
        project.check()
    project.rows("insert into erasures values (default, '', 'Ada', null, 1, 0, '{}', '{}')")
    project.rows("insert into markers values ('key', fingerprint('feed SECRET'), 1)")
    for site, old, new in (("feed", '"/notices"', "part"), ("town", '"li a"', '"a"')):
        file = project.settings.connectors / f"{site}.py"
        source = file.read_text().replace(old, new).replace("version=1", "version=2")
        file.write_text(
            source.replace("    yield from site", '    for part in "/notices", "/more": yield from site')
        )
    web.asked()

    def counts():
        return [site["documents"] for site in gather_status(project.workspace)["sites"]]

    before = counts()
    town.replay("--from", "list", "--dry-run")
    assert counts() == before
    report = town.replay("--from", "list")
    assert (report["links"], web.asked()) == (1, [])
    assert list(town.subjects()) == ["A", "NEW", "OLD", "TOWN0"]
    town.replay("--undo")
    assert (project.current("reference"), "listed" in project.states()) == (["A", "town0"], False)
    assert project.check()["feed"]["counters"]["new"] == 1
    assert project.current("reference") == ["A", "EXTRA", "NEW", "town0"], "a night finds them all the same"


def test_a_broken_connector_fails_its_own_documents_only(project, town):
    town.post(1)
    town.post(1, "city")
    project.check()
    (project.settings.connectors / "city.py").write_text("import no_such_module")
    town.reader(SHOUT)
    assert "no_such_module" in town.replay("--from", "capture", status=1)["errors"][0]["error"]
    assert town.subjects() == {"CITY0": "roads", "TOWN0": "ROADS"}


readings = st.dictionaries(st.sampled_from("abcdef"), st.tuples(st.integers(0, 2), st.integers(0, 2)))


@given(readings, readings)
def test_parts_stay_distinct_stay_with_their_keys_and_all_pass_on_if_none_is_left_over(old, new):
    before, after = (
        [{"part": key, "part_key": key, "fields": dict(enumerate(row))} for key, row in sorted(one.items())]
        for one in (old, new)
    )
    parts = dict(zip(sorted(new), assign_parts(inherited_parts(before, after), sorted(new)), strict=True))
    assert len(set(parts.values())) == len(new)
    assert all(parts[key] == key for key in old.keys() & new.keys())
    assert len(old) != len(new) or set(parts.values()) == set(old)
