import csv
import io
import json
from contextlib import suppress
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glaneur.errors import InputError
from tests.navigator import shown
from tests.project import shared_feed

WHEN = ("start_date", "start_time", "end_date", "end_time")
GOOD = {"title": "Bal", "start": "2027-03-05"}


def lines(*rows):
    return "".join(json.dumps({"title": "Bal"} | row) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [
        ("2027-03-05", "2027-03-06", ("2027-03-05", None, "2027-03-06", None)),
        ("2027-03-05T00:00:00", "2027-03-06T00:00:00", ("2027-03-05", None, None, None)),
        ("2027-03-05T00:00:00", "2027-03-07T23:59:59", ("2027-03-05", None, "2027-03-07", None)),
        ("2027-03-05T00:00:00", "2027-03-05T04:00:00", ("2027-03-05", "00:00", None, "04:00")),
        ("2027-03-05T23:30:00Z", None, ("2027-03-06", "00:30", None, None)),
        ("2027-03-05 22:00", "2027-03-06 02:00", ("2027-03-05", "22:00", None, "02:00")),
        ("2027-03-05 22:00", "2027-03-05 00:00", ("2027-03-05", "22:00", None, None)),
        ("2027-03-05 20:00", "22:15", ("2027-03-05", "20:00", None, "22:15")),
        ("vendredi 5 mars 2027 à 20h30", None, ("2027-03-05", "20:30", None, None)),
        ("le 1er avril, de 19h à 1h", None, ("2027-04-01", "19:00", None, "01:00")),
        ("du 28 décembre 2027 au 3 janvier", None, ("2027-12-28", None, "2028-01-03", None)),
        ("March 5, 2027 8:30:15 PM", None, ("2027-03-05", "20:30", None, None)),
        ("Fri, 05 Mar 2027 19:30:00 GMT", None, ("2027-03-05", "20:30", None, None)),
        ("05.03.2027 20:30", None, ("2027-03-05", "20:30", None, None)),
        (46451.8541666667, None, ("2027-03-05", "20:30", None, None)),
        ("3/25/27", None, ("2027-03-25", None, None, None)),
    ],
)
def test_dates_are_read_as_they_are_written(imported, start, end, expected):
    records, _ = imported(lines({"start": start, "end": end}), "Europe/Paris")
    assert shown(records, *WHEN) == [expected]


def test_each_listed_date_and_hour_is_a_sitting(imported):
    records, _ = imported("Titre;Dates;Horaires\nBal;5 et 12 mars 2027;15h et 20h30\n")
    assert shown(records, "start_date", "start_time") == [
        (day, hour) for day in ("2027-03-05", "2027-03-12") for hour in ("15:00", "20:30")
    ]


@pytest.mark.parametrize(
    ("dates", "times", "expected"),
    [
        ("6 et 7 mars 2027", "20h30 (dim. 17h)", ["06 20:30", "07 17:00"]),
        ("6 et 7 mars 2027", "20h30 le samedi, 17h le dimanche", ["06 20:30", "07 17:00"]),
        ("5 et 7 mars 2027", "du mardi au samedi 15h et 20h, dim. 16h", ["05 15:00", "05 20:00", "07 16:00"]),
        ("vendredi 5 à 20h30 et dimanche 7 mars 2027 à 17h", "", ["05 20:30", "07 17:00"]),
        ("tous les mardis du 2 au 16 mars 2027, sauf le 9 mars", "18h", ["02 18:00", "16 18:00"]),
        ("du 2 au 30 mars 2027 sauf le 15 mars", "", ["02 None"]),
        ("5 mars 2027 reporté au 12 mars 2027", "midi", ["12 12:00"]),
        ("5 mars 2027", "ouverture des portes 19h, concert 20h30", ["05 20:30"]),
        ("5 mars 2027", "15h, 17h, fin à 22h", ["05 15:00", "05 17:00"]),
        ("5 mars 2027", "0,854166667", ["05 20:30"]),
    ],
)
def test_the_words_around_dates_and_times_count(imported, dates, times, expected):
    records, _ = imported(f"Titre;Dates;Horaires\nBal;{dates};{times}\n")
    assert [f"{one['start_date'][-2:]} {one['start_time']}" for one in records] == expected


@pytest.mark.parametrize(("times", "end"), [("10h-12h et 14h-18h", "18:00"), ("20h30, dimanche 17h", None)])
def test_a_range_keeps_its_hours_whole(imported, times, end):
    records, _ = imported(f"Titre;Dates;Horaires\nBal;du 5 au 7 mars 2027;{times}\n")
    assert shown(records, "opening_hours", "end_time") == [(times, end)]


def test_a_last_day_is_not_taken_for_the_first(imported):
    records, problems = imported(lines(GOOD, {"start": "jusqu'au 30 mars 2027"}))
    assert (len(records), "only the last day" in problems[2]) == (1, True)


@pytest.mark.parametrize(
    "content",
    [
        "Objet,Début,Début,Fin,Fin,Emplacement,Annulé\nBal,5/3/2027,20:30:00,5/3/2027,22:00:00,Halle,oui",
        "Nom;Évènements;Jour;Mois;Année;Heure de RDV;Places;Lieux;Annulée\n"
        "Li;Bal;5;mars;2027;20h30;9;Halle;x",
        "Titre de l'animation;Date;Heure;Lieu / Salle;État\nMARS 2027\nBal;5 mars 2027;20h30;Halle;annulé\n"
        "Total;1",
        '{"title": {"fr": "Bal"}, "startDate": "2027-03-05T20:30", "location": {"name": "Halle"}, '
        '"eventStatus": "EventCancelled"}',
    ],
    ids=["outlook", "day in parts", "month and total rows", "nested"],
)
def test_tables_are_read_as_people_lay_them_out(imported, content):
    records, problems = imported(content)
    assert shown(records, "title", "start_date", "start_time", "venue", "status") == [
        ("Bal", "2027-03-05", "20:30", "Halle", "cancelled")
    ]
    assert not problems


def test_an_ambiguous_date_is_settled_by_the_file_or_an_option_and_never_guessed(imported):
    row = {"start": "03/04/2027"}
    with pytest.raises(InputError, match=r"Line 1: '03/04/2027' .* --date-order"):
        imported(lines(row))
    assert imported(lines(row), date_order="mdy")[0][0]["start_date"] == "2027-03-04"
    assert imported(lines(row, {"start": "03/25/2027"}))[0][0]["start_date"] == "2027-03-04"
    assert imported("Titre,Date\nBal,03/04/2027")[0][0]["start_date"] == "2027-04-03"
    assert list(imported(lines(row, {"start": "03/25/2027"}, {"start": "25/03/2027"}))[1]) == [1]


def test_end_dates_are_the_day_after_where_nearly_all_are(imported):
    content = lines(*({"start": f"2027-03-0{day}", "end": f"2027-03-0{day + 1}"} for day in range(1, 7)))
    assert {one["end_date"] for one in imported(content)[0]} == {None}
    assert imported(content, last_day="included")[0][0]["end_date"] == "2027-03-02"


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ({"price_min": 12, "price_max": "18,50", "currency": "€"}, {"price_max": 18.5, "currency": "EUR"}),
        ({"Tarif": "de 8 à 15 €"}, {"price_min": 8, "price_max": 15, "is_free": False}),
        ({"price_min": "au chapeau"}, {"price_min": None, "price_text": "au chapeau"}),
        (
            {"start": "20h30", "Date": "2027-03-05", "Fin": "22h"},
            {"start_time": "20:30", "end_time": "22:00"},
        ),
        ({"end": "2027-03-09", "Horaires": "10h-18h"}, {"opening_hours": "10h-18h"}),
        ({"price_min": 0}, {"is_free": True}),
        ({"Gratuit": "Oui"}, {"price_min": 0, "is_free": True}),
        ({"is_free": True}, {"is_free": True}),
        ({"is_free": False}, {"is_free": False}),
        ({"status": "sold_out"}, {"status": "sold_out"}),
        ({"title": "ANNULÉ - Bal"}, {"status": "cancelled"}),
        ({"title": "Le bal annulé"}, {"status": "scheduled"}),
        ({"venue": "Town Hall, 12 Main Street, Salem, OR 97301"}, {"venue": "Town Hall", "city": "Salem"}),
        ({"lat": "47,39", "lon": "0,68"}, {"latitude": 47.39, "longitude": 0.68}),
        ({"description": "<p>Rock &amp; roll</p><p>a < b</p>"}, {"description": "Rock & roll a < b"}),
        ({"booking_url": "javascript:go()", "image": "poster.jpg"}, {"booking_url": None, "image": None}),
        ({"start": "2027-03-05T20:00Z", "timezone": "America/Chicago"}, {"start_time": "14:00"}),
    ],
)
def test_other_fields_are_read_from_their_cells(imported, row, expected):
    [record], _ = imported(lines(GOOD | row))
    assert {name: record[name] for name in expected} == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_spreadsheet_is_read_however_it_was_saved(imported, encoding, separator):
    rows = [
        ["Saison 2027"],
        [],
        ["Nom de l’événement ", "DATE DE DÉBUT", "Tarif (€)"],
        ['Fête; "œil",\nété', "5 août 2027", "12,50"],
        ["", "", ""],
    ]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    records, problems = imported(text.getvalue().encode(encoding))
    assert (shown(records, "title", "start_date", "price_min"), problems) == (
        [('Fête; "œil", été', "2027-08-05", 12.5)],
        {},
    )


def test_rows_that_cannot_be_read_are_named_by_line_and_spare_the_others(imported):
    rows = [
        '"Two\nlines",2027-03-05,',
        "Soon,bientôt,",
        ",2027-03-05,",
        "A,B,2027-03-05,x",
        "Back,2027-03-05,2027-03-01",
        "Odd,2027-02-30,",
        '"Open,2027-03-05,',
        "Last,2027-03-06,",
    ]
    records, problems = imported("\n".join(["title,start,end", *rows]))
    assert shown(records, "title") == [("Two lines",), ("Last",)]
    words = {4: "not a date", 5: "no title", 6: "4 cells", 7: "ends before", 8: "not a date", 9: "quotes"}
    assert problems.keys() == words.keys()
    assert all(words[line] in message for line, message in problems.items())


def test_bad_json_lines_spare_the_others(imported):
    records, problems = imported(
        "{oops\n[1]\n\n" + lines(GOOD | {"timezone": "Mars/Base"}, GOOD | {"time": "25:70"}, GOOD)
    )
    assert (len(records), list(problems)) == (1, [1, 2, 4, 5])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("title,start\n", "nothing that can be imported"),
        ("who,what\na,b\n", "a title and a date .* found: who, what"),
        ('[{"title": "Bal"}]', "not JSON Lines"),
        (b"PK\x03\x04" + bytes(99), "type zip"),
    ],
)
def test_a_file_of_another_kind_is_refused_with_its_cause(imported, content, message):
    with pytest.raises(InputError, match=message):
        imported(content)


def test_a_towns_real_agenda_is_read_whole(imported):
    records, problems = imported(shared_feed("csv/toulouse_agenda.csv"), "Europe/Paris")
    assert problems == {}
    assert shown(records[:1], *WHEN, "venue", "address", "postcode", "latitude") == [
        (
            "2020-09-27",
            "16:00",
            None,
            None,
            "CHAPELLE DES CARMELITES",
            "1 Rue du Périgord",
            "31000",
            43.6075064,
        )
    ]
    assert len(records) > 171


@given(
    st.datetimes(datetime(1990, 1, 1), datetime(2090, 1, 1)).filter(lambda moment: moment.hour),  # noqa: DTZ001
    st.sampled_from(["%Y-%m-%dT%H:%M:%S", "%d/%m/%Y %H:%M", "%A %d %B %Y at %I:%M %p", "%Y/%m/%d %H:%M:%S"]),
)
def test_any_moment_comes_back_as_it_was_written(imported, moment, form):
    records, _ = imported(lines({"start": f"{moment:{form}}"}), date_order="dmy")
    assert shown(records, "start_date", "start_time") == [(f"{moment:%Y-%m-%d}", f"{moment:%H:%M}")]


CELLS = st.lists(
    st.sampled_from([*'0123456789/-:.,;" \n\0TZh€', "2027", "mars", " au ", " UTC+", "nan"])
).map("".join)


@given(
    st.dictionaries(
        st.sampled_from(["start", "end", "time", "end_time", "price", "geo", "venue", "url", "tz"]), CELLS
    )
)
def test_any_cells_give_a_record_or_a_problem(imported, row):
    records, problems = imported(lines(GOOD, GOOD | {"id": 2} | row))
    assert (len(records) > 1) != bool(problems)
    with suppress(InputError):
        records, _ = imported("title,start\nBal,2027-03-05\n" + ",".join(row.values()))
        assert records[0]["title"] == "Bal"


@pytest.mark.parametrize("longitude", ["-0.69", "(0.69)", "0.69-"])
def test_a_longitude_and_an_error_as_spreadsheets_write_them(imported, longitude):
    [record], _ = imported(f"title;date;lat;lon;price\nBal;2027-03-05;47.4;{longitude};#REF!")
    assert (record["longitude"], record["price_text"]) == (-0.69, None)


@pytest.mark.parametrize(
    ("written", "town", "postcode"),
    [("6000", "Nice", "06000"), ("1000", "Bruxelles", "1000"), ("1000", "Bourg-en-Bresse", "01000")],
)
def test_a_postcode_gets_back_the_zero_that_a_spreadsheet_took(imported, written, town, postcode):
    events = imported(f"titre;date;code postal;ville\nBal;2027-03-05;{written};{town}")[0]
    assert events[0]["postcode"] == postcode
