"""Written rules, applied to the sittings that a reader found."""

from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from opening_hours import validate

from glaneur.capture.content import Capture
from glaneur.datasets.events.recurring import repeated
from glaneur.extract.page_text import PageText
from glaneur.extract.quotes import Stated
from glaneur.extract.reading import Context

NOW = datetime(2027, 1, 4, 3, tzinfo=UTC)
MARCH = "Du 1er au 31 mars 2027"
IN_MARCH = {"start_date": "2027-03-01", "end_date": "2027-03-31"}
WEEKDAYS = ("lundi", "mardi", "mercredi", "jeudi", "vendredi", "samedi", "dimanche")


def apply(text, *found, title="Marché", now=NOW, zone="Europe/Paris", rows=None):
    page = PageText(Capture(url="", heading=title, body=f"{title}\n{text}"), Context(now, zone))
    sittings = [{name: Stated(value, title) for name, value in one.items()} for one in found]
    made, flags = repeated(page, sittings, rows)
    assert all(one.quote and one.quote in page.text for sitting in made for one in sitting.values())
    return [{name: one.value for name, one in sitting.items()} for sitting in made], flags


def brief(sittings):
    return " ".join(
        one["start_date"][8:] + "@" * ("start_time" in one) + one.get("start_time", "") for one in sittings
    )


def test_a_weekly_market_is_a_sitting_each_week():
    year = {"start_date": "2027-01-01", "end_date": "2027-12-31", "venue": "Halle"}
    found, flags = apply("Du 01/01/2027 au 31/12/2027, tous les mardis de 8h à 12h30", year)
    first = {"start_date": "2027-01-05", "start_time": "08:00", "end_time": "12:30", "venue": "Halle"}
    assert (len(found), found[0], found[-1]["start_date"], flags) == (52, first, "2027-12-28", [])


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("Tous les mardis", "02 09 16 23 30"),
        ("Les mercredis", "03 10 17 24 31"),
        ("Chaque mercredi et samedi", "03 06 10 13 17 20 24 27 31"),
        ("Le premier samedi du mois à 10h", "06@10:00"),
        ("Les 2e et 4e jeudis", "11 25"),
        ("Le dernier dimanche de chaque mois", "28"),
        ("Le 1er mardi et le 3ème jeudi du mois", "02 18"),
        ("Un lundi sur deux", "01 15 29"),
        ("Tous les mardis sauf le 16 mars", "02 09 23 30"),
        ("Tous les mardis sauf les 9 et 16 mars", "02 23 30"),
        ("Tous les mardis, sauf du 8 au 21 mars", "02 23 30"),
        ("Tous les mardis sauf le premier mardi du mois", "09 16 23 30"),
        ("Tous les mardis\nPlace Balzac\nPas de marché le 9 mars", "02 16 23 30"),
        ("Tous les lundis sauf jours fériés", "01 08 15 22"),
        ("Tous les vendredis\nde 18h à 19h", "05@18:00 12@18:00 19@18:00 26@18:00"),
        ("Le vendredi de 18h à 19h", "05@18:00 12@18:00 19@18:00 26@18:00"),
        ("Le marché se tient le 1er samedi du mois, place de la mairie, à 9h", "06@09:00"),
        ("Le 1er samedi du mois à 15h et 20h30", "06@15:00 06@20:30"),
        ("Le 1er samedi du mois entre 15h et 17h", "06@15:00"),
        ("À 10h le 1er samedi du mois, à 15h le 2e dimanche du mois", "06@10:00 14@15:00"),
        ("Every Tuesday except March 16", "02 09 23 30"),
        ("First and third Thursday of the month, 7pm", "04@19:00 18@19:00"),
        ("Every other Monday", "01 15 29"),
        ("Jeden 2. Dienstag im Monat um 19 Uhr", "09@19:00"),
        ("Immer freitags", "05 12 19 26"),
    ],
)
def test_a_range_with_a_rule_is_a_series(rule, expected):
    found, flags = apply(f"{MARCH}\n{rule}", IN_MARCH)
    assert (brief(found), flags) == (expected, [])


def test_a_run_of_performances_has_each_days_time():
    text = "Du 2 au 10 mars 2027\nDu mardi au samedi à 20h30, le dimanche à 16h. Relâche le jeudi."
    found, _ = apply(text, {"start_date": "2027-03-02", "end_date": "2027-03-10"}, title="Hamlet")
    assert brief(found) == "02@20:30 03@20:30 05@20:30 06@20:30 07@16:00 09@20:30 10@20:30"


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("Du mercredi au dimanche de 14h30 à 18h30", "We-Su 14:30-18:30"),
        ("Tous les jours sauf le lundi, de 10h à 12h et de 14h à 18h", "Tu-Su 10:00-12:00,14:00-18:00"),
        ("De 10h à 18h tous les jours sauf lundi et mardi", "We-Su 10:00-18:00"),
        ("Fermé le mardi", "Mo,We-Su"),
        ("Le musée est fermé le mardi", "Mo,We-Su"),
        ("Le week-end", "Sa,Su"),
        ("Les samedis et dimanches de 14h à 18h", "Sa,Su 14:00-18:00"),
        ("Mardi au vendredi 14h-18h, samedi 10h-18h", "Tu-Fr 14:00-18:00; Sa 10:00-18:00"),
        ("Lundi : fermé\nMardi : 10h-18h\nMercredi : 10h-18h", "Tu,We 10:00-18:00"),
        ("Mar.-dim. 10h-18h, sauf le 9 mars et jours fériés", "Tu-Su 10:00-18:00; 2027 Mar 09 off; PH off"),
        ("Du mardi au samedi 10h-18h\nVisite guidée tous les samedis à 15h", "Tu-Sa 10:00-18:00"),
        ("Du mardi au samedi 10h-18h, visite guidée le dimanche à 15h", "Tu-Sa 10:00-18:00"),
        ("Mar, mer, ven : 14h-18h ; sam 10h-17h", "Tu,We,Fr 14:00-18:00; Sa 10:00-17:00"),
        ("Entrée libre du mardi au samedi\nGratuit le premier dimanche du mois", "Tu-Sa"),
        ("Open Tuesday to Sunday, 10am-5pm", "Tu-Su 10:00-17:00"),
        ("Di-So 10-18 Uhr, montags geschlossen", "Tu-Su 10:00-18:00"),
    ],
)
def test_an_exhibition_keeps_its_range_and_gets_its_open_days(rule, expected):
    found = apply(f"{MARCH}\n{rule}", IN_MARCH, title="Exposition Loire")
    assert found == ([IN_MARCH | {"opening_hours": expected}], [])
    assert validate(expected)


@pytest.mark.parametrize("title", ["Exposition Loire", "Festival du printemps"])
@pytest.mark.parametrize(
    "aside",
    [
        "Billetterie ouverte du mardi au samedi de 14h à 18h",
        "Billetterie\n2 rue Basse\nDu mardi au samedi de 14h à 18h",
        "Horaires de la mairie :\nLundi 9h-12h\nMardi 9h-12h",
        "La mairie est ouverte tous les mardis de 9h à 12h",
        "Réservations tous les mercredis de 10h à 12h",
        "Renseignements au 02 47 00 00 00, du lundi au vendredi",
        "Box office: Monday to Friday, 10am-6pm",
        "Visite guidée tous les samedis à 15h",
        "Tous les samedis à 15h : visite guidée",
        "Ateliers\nTous les mercredis de 14h à 16h",
        "La chorale répète tous les jeudis à 20h",
        "Vernissage le vendredi à 18h",
        "Pendant le festival, une navette circule tous les samedis.",
        "Tous les samedis, un bal sur la place.",
        "Chorale\nTous les jeudis à 20h",
        "Gratuit le premier dimanche du mois",
        "Tous les mardis : 5 €",
        "Mairie : tous les mardis de 9h à 12h",
        "Le parking est ouvert tous les samedis",
        "L'artiste sera à l'exposition tous les samedis de 14h à 18h",
        "Samedi 6 à 15h",
        "Le dernier dimanche",
    ],
)
def test_the_days_of_something_else_change_nothing(title, aside):
    assert apply(f"{MARCH}\n{aside}", IN_MARCH, title=title)[0] == [IN_MARCH]


def test_a_dated_event_that_mentions_a_habit_is_unchanged():
    day = {"start_date": "2027-03-06", "start_time": "10:00"}
    assert apply("Samedi 6 mars 2027 à 10h\nTous les samedis à 10h", day) == ([day], [])


@pytest.mark.parametrize(
    "rule",
    [
        "Un mardi sur deux",
        "Un samedi par mois",
        "Certains mardis",
        "Les mardis des semaines paires",
        "Every second Tuesday",
        "Tous les mardis à 10h\nTous les mardis à 18h",
    ],
)
def test_a_rule_whose_days_are_unknown_is_flagged(rule):
    found, flags = apply(f"{MARCH}\n{rule}", IN_MARCH)
    assert (found, flags) == (
        [IN_MARCH],
        ["start_date: the page gives a rule whose days cannot be worked out"],
    )


@pytest.mark.parametrize(
    ("exception", "reason"),
    [
        ("hors vacances scolaires", "school"),
        ("sauf jours fériés", "country"),
        ("sauf intempéries", "exception"),
    ],
)
def test_an_exception_that_cannot_be_known_is_flagged(exception, reason):
    found, (flag,) = apply(f"{MARCH}, tous les mardis {exception}", IN_MARCH, zone=None)
    assert len(found) == 5
    assert reason in flag


@pytest.mark.parametrize(
    ("text", "given", "ends"),
    [
        ("Tous les mardis à 8h", [], ("2027-01-05", "2028-02-01")),
        ("Tous les mardis, d'avril à octobre", [], ("2027-04-06", "2027-10-26")),
        ("Tous les mardis de septembre 2026 à juin 2027", [], ("2026-09-01", "2027-06-29")),
        ("Tous les mardis en juillet et août", [], ("2027-07-06", "2027-08-31")),
        ("Tous les mardis jusqu'au 30 mars 2027", [], ("2027-01-05", "2027-03-30")),
        ("Tous les mardis jusqu'au 30 mars 2027", [{"end_date": "2027-03-30"}], ("2027-01-05", "2027-03-30")),
        (
            "Tous les mardis à partir du 2 mars 2027",
            [{"start_date": "2027-03-02"}],
            ("2027-03-02", "2028-03-28"),
        ),
        (
            "Tous les mardis depuis le 3 mars 2015",
            [{"start_date": "2015-03-03"}],
            ("2026-12-01", "2028-02-01"),
        ),
        (
            "Tous les mercredis sauf le 14 juillet",
            [{"start_date": "2027-07-14"}],
            ("2027-01-06", "2028-02-02"),
        ),
    ],
)
def test_a_rule_with_an_open_end_runs_to_the_horizon(text, given, ends):
    found, _ = apply(text, *given)
    assert (found[0]["start_date"], found[-1]["start_date"]) == ends


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Mairie", "Les lundis et jeudis de 9h à 12h"),
        ("Recyclerie", "Ouverte tous les samedis de 9h à 12h"),
        ("Recyclerie", "Du lundi au vendredi de 9h à 12h"),
        ("Marché", "Tous les mardis en été"),
        ("Marché", "Un mardi sur deux"),
        ("Marché", "Mardi à 10h"),
        ("Marché", "Tous les mardis de juin à mi-septembre"),
        ("Marché", "Le marché n'a plus lieu tous les mardis."),
        ("Agenda", "Tous les mardis à 10h\nBal, le 6 mars\nLoto, le 7 mars"),
    ],
)
def test_a_page_with_no_date_and_no_clear_rule_has_no_sitting(title, text):
    assert apply(text, title=title)[0] == []


@pytest.mark.parametrize(
    "given",
    [
        [{"start_date": "2027-02-06", "end_date": "2027-02-07"}],
        [{"start_date": f"2027-02-0{day}", "start_time": "14:00"} for day in (6, 7)],
    ],
)
@pytest.mark.parametrize(
    "hours", ["Samedi de 14h à 19h, dimanche de 10h à 18h.", "Samedi 6 : 14h-19h\nDimanche 7 : 10h-18h"]
)
def test_listed_days_take_the_hours_of_their_weekday(given, hours):
    assert apply(f"Samedi 6 et dimanche 7 février 2027\nLieu : Espace Pocé\n{hours}", *given, title="Salon")[
        0
    ] == [
        {"start_date": "2027-02-06", "start_time": "14:00", "end_time": "19:00"},
        {"start_date": "2027-02-07", "start_time": "10:00", "end_time": "18:00"},
    ]


def test_fortnights_are_not_counted_from_a_day_that_the_page_does_not_give():
    found, flags = apply("Un lundi sur deux jusqu'au 31 mars 2027", IN_MARCH)
    assert (found, len(flags)) == ([IN_MARCH], 1)


def test_a_rule_with_no_end_goes_on_when_it_is_read_again():
    first, later = (apply("Tous les mardis", now=now)[0] for now in (NOW, NOW + timedelta(days=200)))
    assert later[0] in first
    assert later[-1]["start_date"] == "2028-08-01"


def test_only_the_events_own_lines_count():
    text = f"Yoga\n{MARCH}, tous les mardis\nChorale\n{MARCH}, tous les jeudis"
    assert brief(apply(text, IN_MARCH, title="Agenda", rows=range(3, 5))[0]) == "04 11 18 25"


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.sets(st.integers(0, 6), min_size=1, max_size=3),
    st.dates(date(2026, 1, 1), date(2028, 1, 1)),
    st.integers(7, 200),
)
def test_a_series_is_exactly_the_named_weekdays_of_its_range(weekdays, first, length):
    days = [first + timedelta(days=step) for step in range(length + 1)]
    named = " et ".join(f"{WEEKDAYS[day]}s" for day in weekdays)
    text = f"Du {first:%d/%m/%Y} au {days[-1]:%d/%m/%Y}, tous les {named}"
    found, _ = apply(text, {"start_date": str(first), "end_date": str(days[-1])})
    assert [one["start_date"] for one in found] == [str(day) for day in days if day.weekday() in weekdays]


PIECES = (
    "tous les|mardis|samedi|lun.|du lundi au jeudi|week-end|sauf|fermé|ouvert|1er|dernier|du mois|sur deux|"
    "10h|14h-18h|22h-2h|entre|jusqu'au|à partir du|9 mars|29 février|du 5 au 9 mars|avril à octobre|"
    "août 2027|jours fériés|vacances|matin|halle|,|.|\n"
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES.split("|")), max_size=10),
    st.sampled_from(["Marché", "Exposition"]),
    st.booleans(),
)
def test_any_words_give_sound_sittings(pieces, title, ranged):
    found, _ = apply(f"{MARCH}\n" * ranged + " ".join(pieces), *[IN_MARCH] * ranged, title=title)
    starts = [(one["start_date"], one.get("start_time")) for one in found]
    assert len(set(starts)) == len(starts) >= ranged
    assert not ranged or all(day.startswith("2027-03") for day, _ in starts)
    assert all(validate(one["opening_hours"]) for one in found if "opening_hours" in one)
