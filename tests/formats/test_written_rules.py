"""Rules of recurrence and open days in the cells of an imported row, and in OpenAgenda's timings."""

from datetime import date

import pytest

from glaneur.capture.content import Capture
from glaneur.datasets.events.formats.openagenda import read_event
from glaneur.datasets.events.formats.rows import read_values
from glaneur.datasets.importing import Conventions
from glaneur.errors import CaptureError
from glaneur.extract.reading import Context
from tests.navigator import NOW

MARCH = {"start": "2027-03-01", "end": "2027-03-31"}


def read(title="Marché", **cells):
    return read_values(
        {"title": title, **cells}, "", Context(NOW, "Europe/Paris"), Conventions("dmy")
    ).records


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({"start": "les 2e et 4e jeudis, du 1er au 31 mars 2027", "start_time": "18h"}, "11 18:00, 25 18:00"),
        (MARCH | {"start_time": "le premier samedi du mois à 10h"}, "06 10:00"),
        (
            MARCH | {"start_time": "tous les lundis 9h-12h sauf le 8 et le 15 mars et jours fériés"},
            "01 09:00, 22 09:00",
        ),
        (
            {"start": "un mardi sur deux à partir du 2 mars 2027", "end": "31 mars 2027"},
            "02 None, 16 None, 30 None",
        ),
        ({"start": "le dernier dimanche du mois en mars 2027", "start_time": "15h"}, "28 15:00"),
        ({"start": "2027-03-02", "start_time": "tous les mardis à 10h"}, "02 10:00"),
    ],
)
def test_a_rule_in_a_row_gives_its_sittings(cells, expected):
    found = [f"{one.fields['start_date'][8:]} {one.fields['start_time']}" for one in read(**cells)]
    assert ", ".join(found) == expected


@pytest.mark.parametrize("column", ["start_time", "opening_hours"])
@pytest.mark.parametrize(
    ("hours", "expected"),
    [
        ("du mercredi au dimanche de 14h30 à 18h30", "We-Su 14:30-18:30"),
        ("les samedis de 14h à 18h", "Sa 14:00-18:00"),
        ("Mo-Fr 10:00-18:00; PH off", "Mo-Fr 10:00-18:00; PH off"),
        ("10h-18h", "10h-18h"),
        ("sur rendez-vous", "sur rendez-vous"),
    ],
)
def test_a_range_gets_its_open_days_or_keeps_its_words(column, hours, expected):
    (found,) = read("Exposition du 03/04/2027", **MARCH, **{column: hours})
    assert (found.fields["end_date"], found.fields["opening_hours"]) == ("2027-03-31", expected)


def test_a_row_is_flagged_as_a_page_is():
    found = read(**MARCH, start_time="les mardis à 10h hors vacances scolaires")
    assert [len(one.flags) for one in found] == [1] * 5


def test_a_rule_whose_days_are_unknown_is_no_date():
    with pytest.raises(CaptureError, match="is not a date"):
        read(start="un mardi sur deux")


def test_timings_give_an_exhibitions_open_days():
    days = [day for number in range(3, 29) if (day := date(2027, 3, number)).weekday() > 1]
    timings = [{"begin": f"{day}T14:00:00+0100", "end": f"{day}T18:00:00+0100"} for day in days]
    reading = read_event(Capture(url="", structured=[{"title": "Art", "timings": timings}]), Context(NOW))
    assert [one.fields["opening_hours"] for one in reading.records] == ["We-Su 14:00-18:00"]
