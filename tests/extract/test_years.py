from datetime import UTC, date, datetime, time, timedelta

import pytest
from babel.dates import format_date
from hypothesis import given
from hypothesis import strategies as st

from glaneur.capture.content import Capture
from glaneur.extract.page_text import PageText
from glaneur.extract.reading import Context, History, Record

JUNE = date(2027, 6, 15)
DAYS = st.dates(date(2021, 1, 1), date(2050, 12, 31))


def page(body, seen=JUNE, heading="Brumes", url="https://halle.example/brumes", first_seen=None, **known):
    past = History(
        period=("start_date", "end_date"),
        **{name: known.pop(name) for name in History.__annotations__ if name in known},
    )
    capture = Capture(url=url, heading=heading, body=f"{heading}\n{body}", language="fr", **known)
    fetched, first = (datetime.combine(day, time(3), UTC) for day in (seen, first_seen or seen))
    return PageText(capture, Context(fetched, "Europe/Paris", first_seen_at=first, history=lambda: past))


def days(text):
    """Return the days of a page, with a question mark after those in doubt."""
    return [f"{text.day(one)}{'?' * bool(text.year_doubt(one))}" for one in text.dates]


def read(start, end=None, title="Brumes", source="text", flags=()):
    fields = {"title": title, "start_date": str(start), "end_date": end}
    return Record(fields, {"start_date": {"from": source, "quote": str(start)}}, flags)


@pytest.mark.parametrize(
    ("body", "known", "last"),
    [
        ("20 novembre", {}, "2027-11-20"),
        ("20 mai", {}, "2027-05-20"),
        ("17 mars", {}, "2028-03-17?"),
        ("29 février", {}, "2028-02-29?"),
        ("vendredi 17 mars", {}, "2028-03-17"),
        ("mercredi 17 mars", {}, "2027-03-17"),
        ("lundi 17 mars", {}, "2025-03-17?"),
        ("lundi 17 mars 2028", {}, "2028-03-17?"),
        ("du mardi 14 au lundi 17 mars 2028", {}, "2028-03-14?"),
        ("17 mars 2029\n17 mars", {}, "2029-03-17"),
        ("17 mars", {"structured": [{"startDate": "2027-03-17T20:00"}]}, "2027-03-17"),
        ("17 mars", {"published": "2027-06-10"}, "2028-03-17"),
        ("17 mars", {"is_news": True}, "2028-03-17"),
        ("Saison 2027-2028\n17 mars", {}, "2028-03-17"),
        ("17 mars", {"url": "https://halle.example/saison-26-27/brumes"}, "2027-03-17"),
        ("17 mars", {"title": "Brumes | Saison 27/28"}, "2028-03-17"),
        ("17 mars", {"footer": "Billetterie de la saison 2027/2028"}, "2028-03-17"),
        ("11 juillet", {"site_name": "Festival des Berges 2026"}, "2026-07-11"),
        ("11 juillet", {"heading": "Fête du port 2026"}, "2026-07-11"),
        ("11 juillet", {"url": "https://halle.example/2026/programme/brumes"}, "2026-07-11"),
        ("11 juillet", {"url": "https://halle.example/node/2026"}, "2027-07-11"),
        ("11 juillet", {"site_name": "Bourges 2028"}, "2027-07-11"),
        ("11 juillet", {"heading": "Assemblée et bilan 2026", "footer": "© 2026 La Halle"}, "2027-07-11"),
        ("du 9 octobre au 30 juin", {}, "2026-10-09"),
        ("20 septembre\n5 novembre\n10 janvier\n17 mars", {}, "2028-03-17"),
        ("20 septembre\n5 novembre\n10 janvier\n17 mars", {"seen": date(2028, 1, 20)}, "2028-03-17"),
        ("20 novembre 2026\n10 janvier\n17 mars", {}, "2027-03-17"),
        ("17 mars", {"listed_before": [read("2028-01-05"), read("2028-02-20")]}, "2028-03-17"),
        (
            "17 mars",
            {"listed_before": [read("2027-04-05")], "listed_after": [read("2027-02-20")]},
            "2027-03-17",
        ),
        (
            "17 mars",
            {"listed_before": [read("2028-01-05", flags=("start_date: x",)), read("2028-02-20")]},
            "2028-03-17?",
        ),
        ("11 juillet", {"earlier": [read("2026-07-11")], "site_name": "Festival 2027"}, "2026-07-11"),
        ("11 juillet", {"earlier": [read("2026-07-11")], "heading": "Fête du port 2027"}, "2027-07-11"),
        ("dimanche 11 juillet", {"earlier": [read("2026-07-11")]}, "2027-07-11"),
    ],
)
def test_a_missing_year_comes_from_all_that_is_known_or_is_in_doubt(body, known, last):
    assert days(page(body, **known))[-1] == last


@given(DAYS, st.integers(-45, 183))
def test_a_day_that_is_near_is_never_in_doubt(seen, ahead):
    day = seen + timedelta(ahead)
    assert days(page(format_date(day, "d MMMM", "fr"), seen)) == [str(day)]


@given(DAYS, DAYS, st.integers(0, 1500), st.sampled_from(["d MMMM", "EEEE d MMMM"]))
def test_an_unchanged_page_keeps_its_year_and_its_doubt(day, seen, later, spelling):
    body = format_date(day, spelling, "fr")
    first = page(body, seen)
    (written,) = first.dates
    earlier = [read(first.day(written), flags=("start_date: x",) * bool(first.year_doubt(written)))]
    again = page(body, seen + timedelta(later), first_seen=seen, earlier=earlier)
    assert first.day(written) is None or days(again) == days(first)


def test_a_quote_and_the_end_of_a_range_have_the_year_of_their_page():
    text = page("du 20 décembre au 4 janvier\nVernissage le 17 mars 2029")
    assert text.day(text.dates[0].until) == date(2028, 1, 4)
    assert days(text.excerpt("le 17 mars")) == ["2029-03-17"]


@pytest.mark.parametrize(
    ("body", "is_last"),
    [
        ("Jusqu’au dimanche 28 mars", True),
        ("Vernissage le 5 mars. À voir jusqu'au\n28 mars", True),
        ("until the 28th of March", True),
        ("noch bis zum 28. März", True),
        ("hasta el 28 de marzo", True),
        ("le 28 mars", False),
        ("du 5 mars jusqu'au 28 mars", False),
        ("À partir du 5 mars, tous les jours, jusqu'au 28 mars", False),
    ],
)
def test_a_last_day_is_introduced_as_an_end_and_has_no_start(body, is_last):
    text = page(body)
    assert text.is_last_day(text.dates[-1]) is is_last


@pytest.mark.parametrize(
    ("earlier", "last", "start", "source"),
    [
        ([], "2027-08-28", "2027-05-02", "first_seen"),
        ([], "2027-03-28", "2027-03-28", "first_seen"),
        ([read("2027-04-01", "2027-08-28")], "2027-08-28", "2027-04-01", "earlier"),
        ([read("2027-04-01", "2027-06-28")], "2027-08-28", "2027-04-01", "earlier"),
        ([read("2027-05-02", "2027-08-28", source="first_seen")], "2027-08-28", "2027-05-02", "first_seen"),
        ([read("2027-04-01", "2027-06-10", title="Orage")], "2027-08-28", "2027-06-15", "first_seen"),
    ],
)
def test_an_event_runs_since_its_known_start_or_since_it_was_first_seen(earlier, last, start, source):
    since = page("", first_seen=date(2027, 5, 2), earlier=earlier).running_since(date.fromisoformat(last))
    assert (since.value, since.evidence) == (start, {"from": source, "quote": start})


def test_the_day_first_seen_is_the_local_one():
    text = PageText(Capture(url=""), Context(datetime(2027, 6, 15, 23, tzinfo=UTC), "Europe/Paris"))
    assert text.running_since(date(2027, 8, 28)).value == "2027-06-16"
