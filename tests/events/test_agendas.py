"""What agendas hold besides one plain event, read with a model that passed its exam."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.events.pages import page, read, values
from tests.scripted_model import event, passing, saying

WHEN = "Samedi 6 mars 2027 à 20h"


@pytest.fixture
def reads(server):
    answers = []
    server.answer = passing(lambda request: answers[-1](request))

    def read_with_reply(html, *events):
        answers.append(saying(*events))
        return read(server, html)

    return read_with_reply


def test_the_day_that_a_rule_leaves_out_is_no_sitting(reads):
    rule = "Du 1er au 28 février 2027, tous les jeudis sauf le 11 février"
    found = values(reads(page(f"{rule}, à 18h"), event("Brumes", (rule, "18h"))), "start_date")
    assert found == [("2027-02-04",), ("2027-02-18",), ("2027-02-25",)]


def test_weekly_events_share_the_period_above_them(reads):
    html = page(
        "Du 1er au 14 février 2027", "Tricot", "Tous les mardis à 14h", "Échecs", "Tous les jeudis à 18h"
    )
    reading = reads(
        html, event("Tricot", ("Tous les mardis", "14h")), event("Échecs", ("Tous les jeudis", "18h"))
    )
    assert [day[-2:] for (day,) in values(reading, "start_date")] == ["02", "04", "09", "11"]


def test_a_rule_with_no_date_is_an_event_even_to_code_alone(server):
    assert len(read(server, page("Tous les mardis à 18h30, salle des fêtes de Vouvray")).records) > 50


def test_an_exhibition_known_by_its_end_starts_when_it_was_first_seen(reads):
    (record,) = reads(page("Jusqu'au 28 mars 2027"), event("Brumes", ("Jusqu'au 28 mars 2027", None))).records
    assert (record.fields["start_date"], record.fields["end_date"]) == ("2027-01-10", "2027-03-28")
    assert record.evidence["start_date"]["from"] == "first_seen"


def test_events_at_one_hour_in_several_towns_are_all_kept(reads):
    towns = ("Amboise", "Chinon", "Loches")
    html = page(*(f"{WHEN}, salle des fêtes, {town}" for town in towns))
    reading = reads(
        html, *(event("Brumes", (WHEN, "20h"), venue="salle des fêtes", town=town) for town in towns)
    )
    assert values(reading, "city") == [(town,) for town in towns]


def test_a_grid_of_several_films_takes_its_month_from_the_heading(reads):
    rows = "<tr><th>Film<th>Mer 13<th>Sam 16<tr><td>La Rivière<td>14h30<td>20h30<tr><td>Les Géants<td>20h<td>"
    html = page(f"</p><table>{rows}</table><p>", heading="À l'affiche du 13 au 19 janvier 2027")
    films = (
        event("La Rivière", ("Mer 13", "14h30"), ("Sam 16 janvier", "20h30")),
        event("Les Géants", ("Mer 13", "20h")),
    )
    assert values(reads(html, *films), "title", "start_date", "start_time") == [
        ("La Rivière", "2027-01-13", "14:30"),
        ("Les Géants", "2027-01-13", "20:00"),
        ("La Rivière", "2027-01-16", "20:30"),
    ]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Samedi 6 mars 2027 à 22h et 0h30", [("2027-03-06", "22:00"), ("2027-03-07", "00:30")]),
        ("Dans la nuit du samedi 6 au dimanche 7 mars 2027, de 00h30 à 6h", [("2027-03-07", "00:30")]),
        ("Dans la nuit du samedi 6 au dimanche 7 mars 2027, à 23h", [("2027-03-06", "23:00")]),
    ],
)
def test_a_time_after_midnight_is_on_the_next_day(server, line, expected):
    assert values(read(server, page(line)), "start_date", "start_time") == expected


def test_a_notice_on_one_sittings_line_is_that_sittings(reads):
    html = page(f"{WHEN} : plus aucune place", "Dimanche 7 mars 2027 à 16h")
    said = event("Brumes", (WHEN, "20h"), ("7 mars", "16h"), changes=[("sold_out", "plus aucune place")])
    assert values(reads(html, said), "status") == [("sold_out",), ("scheduled",)]


def test_a_cancellation_that_a_capable_model_does_not_see_is_only_flagged(reads):
    (record,) = reads(
        page(WHEN, "La première partie est annulée.", "Annulé"), event("Brumes", (WHEN, "20h"))
    ).records
    assert (record.fields["status"], record.flags) == (
        "scheduled",
        ("status: code and the model read it differently",),
    )


@pytest.mark.parametrize("line", ["Hors les murs : église Saint-Ours, Loches", "Et le 7 mars 2027 à 16h"])
def test_structured_data_that_says_less_than_the_text_does_not_spare_the_model(server, line):
    place = {"name": "La Grange", "address": {"addressLocality": "Vouvray"}}
    marked = {"@type": "Event", "name": "Brumes", "startDate": "2027-03-06T20:00", "location": place}
    read(server, page(WHEN, line, marked=marked))
    assert len(server.pages) == 1


PIECES = [
    WHEN,
    "7 mars",
    "Mar 12",
    "20h",
    "22h et 0h30",
    "Salle Ravel",
    "Tours",
    "9 €",
    "gratuit",
    "annulé",
    "Bal",
]
QUOTES = st.none() | st.sampled_from([*PIECES, "", "null", "tous les mardis", "31 février", "?"])
EVENTS = st.builds(
    lambda title, sittings, changes, **others: event(title, *sittings, changes=changes, **others),
    QUOTES,
    st.lists(st.tuples(QUOTES, QUOTES), max_size=3),
    st.lists(st.tuples(st.just("cancelled"), QUOTES), max_size=1),
    venue=QUOTES,
    town=QUOTES,
    price=QUOTES,
)


@settings(max_examples=120, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(PIECES), max_size=7), st.lists(EVENTS, max_size=3))
def test_whatever_a_model_says_each_value_has_its_evidence_and_a_record_that_waits_has_a_flag(
    reads, lines, events
):
    reading = reads(page(*lines), *events)
    assert bool(reading.records) != bool(reading.discarded)
    assert all(record.flags for record in reading.records if record.doubtful)


def test_a_models_silence_does_not_erase_what_the_connector_declares(server):
    server.answer = passing(saying(event("Brumes", (WHEN, "20h"))))
    reading = read(server, page(WHEN), venue="La Grange", city="Vouvray")
    assert values(reading, "venue", "city") == [("La Grange", "Vouvray")]
