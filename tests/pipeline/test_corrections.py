"""Known documents change, vanish and come back."""

import json
from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.scripted_model import ScriptedModel
from tests.web import Reply

SOON = datetime.now(UTC).date() + timedelta(days=40)
NAMES = ("orage", "brume", "givre")


def show(name, day=SOON, price=9, notice="", aside="", structured=True):
    place = {"@type": "Place", "name": "La Halle", "address": {"addressLocality": "Brive"}}
    data = {
        "@type": "Event",
        "name": name,
        "startDate": f"{day}T20:30",
        "location": place,
        "offers": {"price": price},
    }
    script = f'<script type="application/ld+json">{json.dumps(data)}</script>' if structured else ""
    return (
        f'<html lang="fr"><head><title>{name}</title>{script}</head><body><main><h1>{name}</h1>'
        f"<p>{notice}</p>"
        f"<p>Le {day:%d/%m/%Y} à 20h30</p><p>Lieu : La Halle, Brive</p><p>Tarif : {price} €</p></main>{aside}"
    )


def cards(*names, remark=""):
    return "<html><body><ul>" + "".join(f'<li><a href="/{name}">{name}</a> {remark}</li>' for name in names)


@pytest.fixture
def model(project):
    with ScriptedModel() as model:
        project.use_model(model)
        yield model


@pytest.fixture
def halle(project, web, model):
    web.pages |= {"/": cards(*NAMES), **{f"/{name}": show(name) for name in NAMES}}
    project.event_site("halle", web.url)
    project.check()
    web.asked()
    return project


def next_night(project, status=0):
    project.rows("update documents set due_at = due_at - interval '1 day'")
    project.rows("update runs set started_at = started_at - interval '1 day'")
    return project.check(status=status)["halle"]["counters"]


def statuses(project):
    project.run()
    return {event["title"]: event["status"] for event in project.export("events")}


def test_a_known_page_is_asked_for_only_if_it_changed(halle, web):
    written = "Fri, 01 Jan 2021 10:00:00 GMT"
    web.pages["/orage"] = Reply(show("orage"), headers={"ETag": '"v1"', "Last-Modified": written})
    halle.check("--revisit")
    web.pages["/orage"] = Reply(status=304)
    counters = halle.check("--revisit")["halle"]["counters"]
    headers = [headers for path, headers in web.headers_seen if path == "/orage"][-1]
    assert (headers["If-None-Match"], headers["If-Modified-Since"]) == ('"v1"', written)
    assert (counters["changed"], counters["failed"], halle.count("readings")) == (0, 0, 3)
    assert halle.column("select bool_and(due_at > now()) from documents") == [True]


def test_a_changed_entry_on_the_listing_brings_a_look_within_the_nights_budget(halle, web):
    halle.environment["GLANEUR_REVISITS_PER_NIGHT"] = "2"
    web.pages["/"] = cards(*NAMES, remark="Complet")
    halle.check()
    assert len(web.asked()) == 1 + 2
    halle.check()
    assert web.asked() == ["/"]
    next_night(halle)
    assert len(web.asked()) == 1 + 1


def test_a_rotating_token_timestamp_or_sidebar_costs_no_model_call(halle, web, model):
    def page(turn):
        aside = (
            f'<form><input type=hidden name=csrf value="t{turn}"></form><!-- cached at 0{turn}:00 -->'
            f"<aside><h2>À voir aussi</h2><a href=/x{turn}>Spectacle {turn}</a></aside>"
            f"<footer>Page générée le 0{turn}/01/2027 à 0{turn}:12:33</footer>"
            f"<script>var nonce={turn}</script>"
        )
        return show("orage", aside=aside, structured=False)

    web.pages["/orage"] = page(1)
    halle.check("--revisit")
    asked, readings = len(model.requests), halle.count("readings")
    web.pages["/orage"] = page(2)
    counters = halle.check("--revisit")["halle"]["counters"]
    assert (counters["changed"], counters["touched"]) == (0, 1)
    assert (len(model.requests), halle.count("readings")) == (asked, readings)


def test_a_changed_date_price_or_cancellation_makes_a_version_and_changing_back_ends_as_it_began(halle, web):
    halle.run()
    before = halle.export("events")
    later = SOON + timedelta(days=1)
    web.pages |= {
        "/orage": show("orage", day=later),
        "/brume": show("brume", price=12),
        "/givre": show("givre", notice="Spectacle annulé"),
    }
    halle.run("--revisit")
    events = {event["title"]: event for event in halle.export("events")}
    changed = (events["orage"]["start_date"], events["brume"]["price_min"], events["givre"]["status"])
    assert changed == (later.isoformat(), 12, "cancelled")
    assert halle.column("select version from items") == [2, 2, 2]
    web.pages |= {f"/{name}": show(name) for name in NAMES}
    halle.run("--revisit")
    assert halle.export("events") == before


@pytest.mark.parametrize(
    "missing",
    [
        Reply(status=404),
        Reply(status=410),
        "<html><title>Page introuvable</title><body><h1>Cette page n'existe pas</h1>",
        Reply(status=302, headers={"Location": "/"}),
    ],
    ids=["404", "410", "soft", "redirect to the listing"],
)
def test_a_page_missing_on_two_nights_is_gone_until_it_is_back(halle, web, missing):
    web.pages["/orage"] = missing
    halle.check("--revisit", status=1)
    halle.check()
    assert "orage" in halle.current("title")
    assert next_night(halle)["gone"] == 1
    assert (halle.states()["gone"], halle.current("title")) == (1, ["brume", "givre"])

    web.pages["/orage"] = show("orage")
    assert [next_night(halle)["back"] for _ in range(2)] == [0, 1]
    assert "orage" in halle.current("title")


def test_a_page_that_gives_no_record_never_replaces_a_reading(halle, web):
    web.pages["/orage"] = "<html><title>Attention Required!</title><body><p>Please complete the captcha."
    web.pages["/brume"] = (
        "<html><title>La saison</title><body><main><h1>Merci</h1><p>À bientôt dans nos murs."
    )
    halle.check("--revisit", status=1)
    assert len(halle.current("title")) == 3
    next_night(halle, status=1)
    assert halle.current("title") == sorted(NAMES)


def test_an_upcoming_event_is_withdrawn_after_three_listings_without_it_and_can_come_back(halle, web):
    halle.run()
    before = halle.export("events")
    web.pages["/"] = cards("brume", "givre")
    halle.check()
    assert statuses(halle)["orage"] == "scheduled"
    assert statuses(halle)["orage"] == "withdrawn"
    web.pages["/"] = cards(*NAMES)
    halle.run()
    assert halle.export("events") == before


def test_an_event_stays_while_one_source_lists_it_and_a_past_one_stays_for_good(halle, web, other_web):
    other_web.pages |= {"/": cards("orage"), "/orage": show("orage")}
    halle.event_site("mairie", other_web.url)
    web.pages["/brume"] = show("brume", date(2020, 3, 5))
    halle.run("--revisit")
    web.pages |= {"/": cards("brume", "givre"), "/brume": Reply(status=404)}
    halle.check("--revisit", status=1)
    next_night(halle)
    next_night(halle)
    assert halle.states()["gone"] == 2
    assert statuses(halle) == dict.fromkeys(NAMES, "scheduled")


def test_a_listing_of_the_next_ten_says_nothing_of_what_comes_later(project, web, model):
    names = [f"show{number}" for number in range(11)]
    web.pages |= {f"/{name}": show(name, SOON + timedelta(days=ahead)) for ahead, name in enumerate(names)}
    project.event_site("halle", web.url)
    for shown in (names[1:], *[names[:10]] * 4):
        web.pages["/"] = cards(*shown)
        project.check()
    assert project.states() == {"extracted": 11}


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(["listed", "absent", "absent", "partial", "failed"]), min_size=3, max_size=6))
def test_only_complete_listings_in_a_row_make_a_document_gone(halle, web, nights):
    pages = {
        "listed": cards(*NAMES),
        "absent": cards("brume", "givre"),
        "partial": cards("brume") + "<a rel=next href=/broken>Suite</a>",
        "failed": Reply(status=403),
    }
    absences = 0
    for night in ("listed", *nights):
        web.pages["/"] = pages[night]
        halle.check(status=int(night in ("partial", "failed")))
        absences = 0 if night == "listed" else absences + (night == "absent")
        assert ("orage" in halle.current("title")) == (absences < 3)


def test_tracking_parameters_and_redirects_make_no_duplicates(halle, web):
    web.pages["/go"] = Reply(status=301, headers={"Location": "/orage?utm_id=3"})
    web.pages["/"] = cards("brume?fbclid=x&mtm_campaign=y", "givre", "go")
    for _ in range(4):
        halle.check()
    assert halle.current("title") == sorted(NAMES)
    assert halle.states() == {"extracted": 3}


def test_a_card_that_changes_while_its_page_waits_to_be_read_still_brings_a_look(halle, web):
    web.pages["/orage"] = show("orage", price=10)
    halle.run("--revisit", "--until", "capture")
    web.pages |= {"/": cards(*NAMES, remark="Nouveau tarif"), "/orage": show("orage", price=11)}
    halle.check()
    halle.check()
    assert halle.current("price_min") == ["11.0", "9.0", "9.0"]


def test_a_page_that_had_no_date_yet_is_looked_at_again(halle, web):
    web.pages |= {
        "/": cards(*NAMES, "neige"),
        "/neige": "<html><h1>neige</h1><p>Date à venir, restez à l'écoute.",
    }
    halle.check()
    web.pages["/neige"] = show("neige")
    halle.rows("update documents set due_at = due_at - interval '7 days'")
    halle.check()
    assert "neige" in halle.current("title")


def test_a_link_may_lead_to_the_home_page_of_another_site(halle, web, other_web):
    other_web.pages["/"] = show("orage", price=20)
    web.pages["/orage"] = Reply(status=302, headers={"Location": other_web.url})
    halle.event_site("halle", web.url, f'version=1, origins=["{other_web.url}"]')
    halle.check("--revisit")
    assert "20.0" in halle.current("price_min")
