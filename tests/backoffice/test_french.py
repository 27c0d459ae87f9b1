"""The pages word what is stored in the reader's language, with times in GLANEUR_TIMEZONE."""

import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import lxml.html
import pytest

from glaneur.errors import WaitError
from glaneur.messages import quote
from glaneur.store.incidents import FAILED_RUN, set_incident
from tests.backoffice.crawl import crawl
from tests.backoffice.deployment import event_page
from tests.web import Reply, listing

ENGLISH = re.compile(r"\b(?:the|is|and|of|should|was|has|not|with|failed|answered|listed|warning)\b", re.I)


@pytest.fixture
def french(client_of):
    client = client_of(is_operator=True, timezone=ZoneInfo("Asia/Kolkata"))
    client.headers["Accept-Language"] = "fr"
    return client


def text_of(answer):
    """Return what a page says, without its commands and the recipe, which are the same in any language."""
    page = lxml.html.fromstring(answer.text)
    for element in page.xpath("//style | //code | //pre | //*[@lang='en']"):
        element.drop_tree()
    return " ".join(" ".join(page.itertext()).split())


def fill_with_troubles(project, web):
    """Make a frozen site, a held run, a failed and a discarded document, a flag and a replay."""
    shows = {f"/{day}": event_page(f"Spectacle {day}", f"2099-03-0{day}T20:30") for day in range(1, 7)}
    shows["/1"] = shows["/1"].replace("</h1>", "</h1><p>Le lundi 1 mars 2099 à 20h30</p>")
    shows["/contact"] = "<html lang=fr><body><main><h1>Contact</h1><p>Écrivez-nous.</p></main></body></html>"
    events = [{"id": n, "title": f"Bal {n}", "start_date": f"2099-04-{n + 10} 20:00:00"} for n in range(12)]
    web.pages |= shows | {"/": listing(*shows, "/mort"), "/mort": Reply(status=404), "/api": {"a": events}}
    project.event_site("theatre", web.url)
    body = f'yield from site.get("{web.url}/api").entries("/a", key="id", format="the_events_calendar")'
    project.connector("halle", body, 'version=1, timezone="Europe/Paris"')
    project.run(status=1)
    project.glaneur("replay", "--from", "extract", "--dry-run")
    web.pages["/"] = web.pages["/"].replace("li>", "article>")
    for one in events:
        one["title"] = "Agenda"
    runs = project.check(status=1)
    assert (runs["halle"]["verdict"], runs["theatre"]["status"]) == ("held", "failed")


def test_no_english_is_left_on_any_page(project, web, french):
    project.environment["GLANEUR_LANGUAGE"] = "fr"
    fill_with_troubles(project, web)
    pages = {
        address: text_of(answer)
        for address, answer in crawl(french, "", "documents/999", "datasets/aucun").items()
        if answer.headers["content-type"].startswith("text/html")
    }
    assert {"sites/theatre", "runs/1", "replays/1", "reports/quality/sites/halle.html"} <= set(pages)
    assert "le même titre" in pages["sites/halle"]
    assert "jour de la semaine" in pages["review"]
    left = {
        text[max(found.start() - 40, 0) : found.end() + 40]: address
        for address, text in pages.items()
        if (found := ENGLISH.search(text))
    }
    assert left == {}


def test_a_time_in_a_message_is_in_the_zone_of_the_settings_and_old_text_stays(project, french):
    waiting = WaitError(quote("Old words"), until=datetime(2099, 3, 5, 20, 0, tzinfo=UTC))
    with project.workspace.database() as db:
        set_incident(db, FAILED_RUN, "theatre", waiting.message, site="theatre")
    assert "Old words ; le reste attend donc jusqu’au 2099-03-06 01:30 IST" in text_of(french.get("alerts"))


def test_errors_are_found_by_the_words_that_the_reader_sees(project, web, french):
    web.pages["/"] = listing("/mort")
    project.notice_pages("pages", web.url)
    project.check(status=1)
    shown = lxml.html.fromstring(french.get("documents").text).xpath("//a[@class='bad']")[0].tail
    assert not ENGLISH.search(shown)
    assert "Aucun document" not in french.get("documents", params={"error": shown.upper()}).text
    assert "Aucun document" in french.get("documents", params={"error": "answered"}).text


def test_a_refused_action_is_in_french_on_a_page_and_in_english_in_the_api(french):
    refused = french.post("decisions", data={"action": "discard", "item": "0" * 32})
    assert (refused.status_code, ENGLISH.search(text_of(refused))) == (400, None)
    assert french.get("api/v1/datasets/aucun/items").json() == {
        "detail": "There is no dataset named 'aucun'."
    }


def test_a_discard_that_names_a_value_is_french_on_later_nights_too(project, web, french):
    far = {"id": 1, "title": "Bal", "start_date": "2099-04-10 20:00:00", "venue": {"zip": "75001"}}
    web.pages["/api"] = {"a": [far]}
    body = f'yield from site.get("{web.url}/api").entries("/a", key="id", format="the_events_calendar")'
    project.connector("halle", body, 'version=1, timezone="Europe/Paris"')
    project.environment["GLANEUR_TERRITORY"] = "37"
    for options in ((), ("--revisit",)):
        project.check(*options)
        assert text_of(french.get("documents/1")).count("75001 est hors du territoire.") == 2
        assert project.column("select discarded_reason from documents") == ["75001 is outside the territory."]
