import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.events.pages import page, read, values

EVENT = {
    "@type": "MusicEvent",
    "name": "Brumes",
    "startDate": "2027-03-06T20:30:00+01:00",
    "location": {"name": "La Grange", "address": {"addressLocality": "Vouvray", "postalCode": 37210}},
    "offers": {"price": "9", "priceCurrency": "EUR"},
}
SHOWN = "Samedi 6 mars à 20h30, La Grange"


def test_complete_data_that_agrees_with_the_page_needs_no_model(server):
    reading = read(server, page(SHOWN, marked=EVENT))
    names = ("start_date", "start_time", "venue", "city", "postcode", "price_min", "currency", "category")
    assert values(reading, *names) == [
        ("2027-03-06", "20:30", "La Grange", "Vouvray", "37210", 9, "EUR", "concert")
    ]
    assert {one["from"] for one in reading.records[0].evidence.values()} == {"structured"}
    assert server.requests == []


@pytest.mark.parametrize(
    "start", ["2027-03-06T19:30:00", "2027-03-06", "2027-03-06T00:00:00", "2026-12-01T10:00:00", "soon"]
)
def test_the_visible_text_wins_and_the_model_is_asked(server, start):
    reading = read(server, page(SHOWN, marked=EVENT | {"startDate": start}))
    assert values(reading, "start_date", "start_time") == [("2027-03-06", "20:30")]
    assert len(server.pages) == 1


@pytest.mark.parametrize(
    ("start", "shown", "timezone", "at"),
    [
        ("2027-03-06T20:30:00Z", SHOWN, "Europe/Paris", "20:30"),
        ("2027-03-06T19:30:00Z", SHOWN, "Europe/Paris", "20:30"),
        ("2027-03-06T19:30:00Z", "6 mars", "Europe/Paris", "20:30"),
        ("2027-03-06T19:30:00Z", "6 mars", None, None),
    ],
)
def test_a_time_in_utc_is_made_local_unless_the_page_shows_that_it_already_is(
    server, start, shown, timezone, at
):
    assert values(read(server, page(shown, marked=EVENT | {"startDate": start}), timezone), "start_time") == [
        (at,)
    ]


@pytest.mark.parametrize(("line", "price"), [("", None), ("Entrée libre", 0), ("Tarif : 12 €", 12)])
def test_a_price_of_zero_needs_the_pages_word(server, line, price):
    reading = read(server, page(SHOWN, line, marked=EVENT | {"offers": {"price": 0}}))
    assert values(reading, "price_min") == [(price,)]


def test_a_night_that_ends_after_midnight_is_no_range(server):
    reading = read(server, page("6 mars, 20h30 - 02h00", marked=EVENT | {"endDate": "2027-03-07T02:00"}))
    assert values(reading, "end_date", "end_time") == [(None, "02:00")]


def test_several_sittings_come_earliest_first_and_other_events_stay_out(server):
    marked = [
        EVENT | {"startDate": "2027-03-07T16:00", "eventStatus": "EventCancelled"},
        EVENT,
        EVENT | {"name": "Bal"},
    ]
    reading = read(server, page(SHOWN, "Dimanche 7 mars à 16h", marked=marked))
    assert values(reading, "title", "start_time", "status") == [
        ("Brumes", "20:30", "scheduled"),
        ("Brumes", "16:00", "cancelled"),
    ]


def test_an_advertised_event_does_not_make_an_article_one(server):
    assert read(server, page("Un beau roman.", heading="Notre lecture du mois", marked=EVENT)).discarded


KEYS = st.sampled_from(
    [
        "location",
        "address",
        "name",
        "geo",
        "latitude",
        "offers",
        "price",
        "url",
        "image",
        "endDate",
        "eventStatus",
        "@id",
        "@type",
    ]
)
LEAVES = (
    st.none()
    | st.booleans()
    | st.floats()
    | st.integers()
    | st.sampled_from(["", "x", "nan", "9999-12-31T23:59Z"])
)
JSON = st.recursive(
    LEAVES, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner), max_leaves=8
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(KEYS, JSON, max_size=4))
def test_malformed_properties_never_lose_the_event(server, noise):
    reading = read(server, page(SHOWN, marked=EVENT | noise), "Europe/Paris")
    assert values(reading, "title", "start_date") == [("Brumes", "2027-03-06")]
