"""What a reader learns of a document's past, through real runs and replays."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from babel.dates import format_date

from glaneur.datasets.events import DATASET
from glaneur.datasets.events.schema import DEFAULTS
from glaneur.extract.page_text import PageText
from glaneur.extract.quotes import Stated, record
from glaneur.extract.reading import Reading, flag
from tests.web import listing

TODAY = datetime.now(UTC).date()


def read_first_date(capture, context, model):
    page = PageText(capture, context)
    written = page.dates[0]
    day = Stated(str(page.day(written)), page.text[written.start : written.end])
    stated = {"title": Stated(capture.heading, capture.heading), "start_date": day}
    if page.is_last_day(written):
        stated |= {"start_date": page.running_since(page.day(written)), "end_date": day}
    doubt = page.year_doubt(written)
    return Reading((replace(record(DEFAULTS, stated), flags=(flag("start_date", doubt),) if doubt else ()),))


@pytest.fixture
def site(project, web, monkeypatch):
    monkeypatch.setitem(DATASET.formats, "html", replace(DATASET.formats["html"], read=read_first_date))
    project.event_site("halle", web.url, 'version=1, timezone="UTC"')

    def show(**pages):
        web.pages["/"] = listing(*(f"/{name}" for name in pages))
        for name, words in pages.items():
            web.pages[f"/{name}"] = f'<html lang="fr"><main><h1>{name}</h1><p>{words}</p></main>'

    return show


def day(ahead, spelling="d MMMM"):
    return format_date(TODAY + timedelta(ahead), spelling, "fr")


def starts(project):
    query = """
        select distinct on (1)
            fields ->> 'title' as title, (fields ->> 'start_date')::date - %s as ahead, flags <> '[]'
        from records order by 1, reading_id desc
    """
    return {title: (ahead, flagged) for title, ahead, flagged in project.rows(query, TODAY)}


def test_dates_hold_when_a_page_is_refetched_and_replayed_a_year_later(project, site):
    site(bal=day(20), expo=f"Jusqu'au {day(60)}")
    project.check()
    assert starts(project) == {"bal": (20, False), "expo": (0, False)}

    site(bal=f"{day(20)}, complet", expo=f"Jusqu'au {day(60)}, entrée libre")
    project.run("--revisit", "--until", "capture")
    project.rows("alter table fetches disable trigger unchangeable")
    project.rows("update fetches set fetched_at = now() + interval '1 year' where run_id > 1")
    project.check()
    assert project.count("readings") == 4
    assert starts(project) == {"bal": (20, False), "expo": (0, False)}

    project.glaneur("replay", "--from", "extract")
    assert starts(project) == {"bal": (20, False), "expo": (0, False)}
    (expo,) = [event for event in project.export("events") if event["title"] == "expo"]
    assert "first_seen" in project.glaneur("explain", expo["id"]).stdout


def test_the_listings_order_settles_a_year(project, site):
    whole = {"z": day(-130, "d MMMM y"), "a": day(-120, "d MMMM y"), "k": day(-90, "d MMMM y")}
    site(**whole)
    project.check()
    site(z=whole["z"], a=whole["a"], m=day(-110), k=whole["k"])
    project.check()
    assert starts(project)["m"] == (-110, False)
