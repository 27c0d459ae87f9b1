"""Which document each row of a partner's next file is, and when its absence withdraws one."""

import re
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.formats.calendars import calendar, event
from tests.formats.partner import Partner


def rows(file):
    """Expand "1 Bal 03-05 20h, Loto 03-12" into rows: an id if any, a title, a day, then other cells."""
    found = (
        re.fullmatch(r"(?:(\S*\d) )?(.+?) (\d\d-\d\d|du .*2027)(?: (.*))?", row) for row in file.split(", ")
    )
    return [
        f"{one[1] or ''};{one[2]};{'2027-' * one[3][0].isdigit()}{one[3]};{one[4] or ''}" for one in found
    ]


def agenda(*files, **options):
    partner = Partner()
    for file in files[:-1]:
        partner.send(rows(file))
    # Taking the last file twice changes nothing more.
    partner.send(rows(files[-1]), **options)
    first = partner.agenda()
    partner.send(rows(files[-1]), **options)
    assert partner.agenda() == first
    return ", ".join(first)


EXPO = "Expo du 6 mars au 30 mai 2027"
THREE = "Bal 03-05, Loto 03-12, Foire 03-19"
APRIL = "Gala 04-02, Cirque 04-09, Opéra 04-16"
NUMBERED = "1 Bal 03-05, 2 Loto 03-12, 3 Foire 03-19"
YOGA = "Yoga 03-07, Yoga 03-14, Yoga 03-21, Yoga 03-28"
SEQUENCES = {
    "ids start again": (
        "1 Bal 03-05, 2 Loto 03-12",
        "1 Foire 04-02, 2 Gala 04-09",
        "Bal 03-05, Loto 03-12, Foire 04-02, Gala 04-09",
    ),
    "ids start again, one row": ("1 Bal 03-05", "1 Foire 04-02", "Bal 03-05, Foire 04-02"),
    "ids start again at 101": (
        "101 Bal 03-05, 102 Loto 03-12",
        "101 Foire 04-02, 102 Gala 04-09",
        "Bal 03-05, Loto 03-12, Foire 04-02, Gala 04-09",
    ),
    "ids start again, same titles": (
        "1 Bal 03-05, 2 Loto 03-12",
        "1 Bal 04-02, 2 Loto 04-09",
        "Bal 03-05, Loto 03-12, Bal 04-02, Loto 04-09",
    ),
    "ids start again under an exhibition": (
        f"1 {EXPO}, 2 Bal 03-28",
        f"1 {EXPO}, 2 Bal 04-25, 3 Gala 04-30",
        "Expo 03-06, Bal 03-28, Bal 04-25, Gala 04-30",
    ),
    "an earlier month is corrected": (
        "1 Bal 03-05, 2 Loto 03-12",
        "1 Bal 04-02, 2 Loto 04-09",
        "1 Bal 03-05, 2 Loto 03-13",
        "Bal 03-05, Loto 03-13, Bal 04-02, Loto 04-09",
    ),
    "an earlier month comes later": (
        "1 Bal 04-02, 2 Loto 04-09",
        "1 Bal 03-05, 2 Loto 03-12",
        "Bal 04-02, Loto 04-09, Bal 03-05, Loto 03-12",
    ),
    "additions count from 1": (NUMBERED, "1 Gala 03-12", "Bal 03-05, Loto 03-12, Foire 03-19, Gala 03-12"),
    "positions, first removed": (
        NUMBERED,
        "1 Loto 03-12, 2 Foire 03-19",
        "-Bal 03-05, Loto 03-12, Foire 03-19",
    ),
    "positions, one put first": (
        NUMBERED,
        "1 Gala 03-01, 2 Bal 03-05, 3 Loto 03-13, 4 Foire 03-19",
        "Bal 03-05, Loto 03-13, Foire 03-19, Gala 03-01",
    ),
    "positions, last replaced": (
        NUMBERED,
        "1 Bal 03-05, 2 Loto 03-12, 3 Gala 03-26",
        "Bal 03-05, Loto 03-12, -Foire 03-19, Gala 03-26",
    ),
    "lasting ids, all corrected": (
        NUMBERED,
        "1 Bal 03-05, 2 Grand jeu 05-01, 3 Foire 03-19",
        "Bal 03-05, Grand jeu 05-01, Foire 03-19",
    ),
    "lasting ids, changes only": (
        "E-71 Bal 03-05, E-72 Loto 03-12",
        "E-72 Grand jeu 05-01",
        "Bal 03-05, Grand jeu 05-01",
    ),
    "lasting id, one row": ("71 Bal 03-05", "71 Bal masqué 06-12", "Bal masqué 06-12"),
    "the first id, in the same month": ("1 Bal 03-05", "1 Bal 03-26", "Bal 03-26"),
    "the first id, a week later": ("1 Bal 03-28", "1 Bal 04-04", "Bal 04-04"),
    "the first id, in the next month": ("1 Bal 03-28", "1 Bal 04-18", "Bal 03-28, Bal 04-18"),
    "the first id, postponed": ("1 Bal 03-28 ;;reporté", "1 Bal 04-25", "Bal 04-25"),
    "a draft has another month's id": (
        "1 Bal 03-05, 3 Foire 03-19",
        "1 Gala 04-02, 2 Cirque 04-09",
        "1 Bal 03-05, 2 Loto 03-12 ;;Privé, 3 Foire 03-19",
        "Bal 03-05, Foire 03-19, Gala 04-02, Cirque 04-09",
    ),
    "a new row has another month's id and title": (
        "1 Bal 03-05, 3 Foire 03-19",
        "1 Gala 04-02, 2 Loto 04-09",
        "1 Bal 03-05, 2 Loto 03-12, 3 Foire 03-19",
        "Bal 03-05, Foire 03-19, Gala 04-02, Loto 04-09, Loto 03-12",
    ),
    "respelled, on another day and hour": (
        "Bal 03-05, Vide-grenier 03-28 8h",
        "Bal 03-05, Vide-greniers 04-04 9h",
        "Bal 03-05, Vide-greniers 04-04",
    ),
    "postponed, dropped, then given a day": (
        "Bal 03-05, Loto 03-12 ;;reporté, Foire 03-19",
        "Bal 03-05, Foire 03-19",
        "Bal 03-05, Foire 03-19, Loto 06-19",
        "Bal 03-05, Loto 06-19, Foire 03-19",
    ),
    "a range is cut to a day in a copy": (
        f"Bal 03-05, {EXPO}",
        "Bal 03-05, Expo 03-06",
        "Bal 03-05, Expo 03-06",
    ),
    "two days of a range are put off": (
        f"71 {EXPO}",
        "71 Expo 03-13 ;;reporté",
        "71 Expo 03-20 ;;reporté",
        "Expo 03-06, Expo 03-13, Expo 03-20",
    ),
    "a range is shortened": (EXPO, "Expo du 6 mars au 2 mai 2027", "Expo 03-06"),
    "a night is cancelled": ("Bal 03-05 22h-2h", "Bal 03-05 22h;;annulé", "Bal 03-05"),
    "lasting ids, changes around a row": (
        NUMBERED,
        "1 Bal 03-05 21h, 3 Foire 03-19 ;;annulé",
        "Bal 03-05, Loto 03-12, Foire 03-19",
    ),
    "a second sitting has its own id": (
        "71 Bal 03-05 15h, 72 Loto 03-12",
        "73 Bal 03-05 20h",
        "Bal 03-05, Loto 03-12, Bal 03-05",
    ),
    "moved to the next month": ("Bal 03-05, Loto 03-28", "Bal 03-05, Loto 04-04", "Bal 03-05, Loto 04-04"),
    "moved out of the file's dates": (
        "Loto 03-28, Bal 04-10",
        "Loto 04-04, Bal 04-10",
        "Loto 04-04, Bal 04-10",
    ),
    "the first row slips, another goes": (
        THREE,
        "Bal 03-06, Foire 03-19",
        "Bal 03-06, -Loto 03-12, Foire 03-19",
    ),
    "only some rows have ids": (
        "1 Bal 03-05, Loto 03-12, Gala 03-15, Foire 03-19",
        "1 Bal 03-06, Gala 03-15, Foire 04-04",
        "Bal 03-06, -Loto 03-12, Gala 03-15, Foire 04-04",
    ),
    "moved alone": ("Loto 03-28", "Loto 04-04", "Loto 04-04"),
    "moved, and another removed": (THREE, "Bal 03-05, Foire 06-01", "Bal 03-05, -Loto 03-12, Foire 06-01"),
    "postponed, then given a day": (
        THREE,
        "Loto 03-12 ;;reporté",
        "Loto 09-10",
        "Bal 03-05, Loto 09-10, Foire 03-19",
    ),
    "monthly, one row": ("Loto 03-06", "Loto 04-03", "Loto 03-06, Loto 04-03"),
    "months overlap by a row": (
        "Bal 03-05, Loto 03-12, Gala 03-31",
        "Gala 03-31, Bal 04-02",
        "Bal 03-05, Loto 03-12, Gala 03-31, Bal 04-02",
    ),
    "an exhibition is carried over": (
        f"{EXPO}, Bal 03-28",
        f"{EXPO}, Loto 04-10",
        "Expo 03-06, Bal 03-28, Loto 04-10",
    ),
    "half months": (
        "Bal 03-05, Loto 03-12",
        "Foire 03-19, Gala 03-26",
        "Bal 03-05, Loto 03-12, Foire 03-19, Gala 03-26",
    ),
    "removed": (THREE, "Bal 03-05, Foire 03-19", "Bal 03-05, -Loto 03-12, Foire 03-19"),
    "removed, then back": (THREE, "Bal 03-05, Foire 03-19", THREE, THREE),
    "one month of the season": (f"{THREE}, Gala 04-02", THREE, f"{THREE}, Gala 04-02"),
    "one month, and a later addition": (
        f"{THREE}, {APRIL}",
        f"{THREE}, Fête 06-21",
        f"{THREE}, {APRIL}, Fête 06-21",
    ),
    "additions around a row": (THREE, "Gala 03-01, Cirque 03-30", f"{THREE}, Gala 03-01, Cirque 03-30"),
    "one more date": (THREE, "Loto 03-26", f"{THREE}, Loto 03-26"),
    "a title is corrected": (THREE, "Grand loto 03-12", "Bal 03-05, Grand loto 03-12, Foire 03-19"),
    "a title gets another end": (
        "Concert de Noël 03-05",
        "Concert des chorales 03-05",
        "Concert des chorales 03-05",
    ),
    "a title is flagged": (THREE, "ANNULÉ - Bal 03-05 annulé", "ANNULÉ - Bal 03-05, Loto 03-12, Foire 03-19"),
    "another show in the slot": (
        THREE,
        "Bal 03-05, Gala 03-12, Foire 03-19",
        "Bal 03-05, -Loto 03-12, Foire 03-19, Gala 03-12",
    ),
    "weekly, one removed and one added": (
        YOGA,
        "Yoga 03-07, Yoga 03-21, Yoga 03-28, Yoga 04-04",
        "Yoga 03-07, -Yoga 03-14, Yoga 03-21, Yoga 03-28, Yoga 04-04",
    ),
    "weekly, one a day later": (YOGA, YOGA.replace("14", "15"), YOGA.replace("14", "15")),
    "weekly, all a day later": ("Yoga 03-07, Yoga 03-14", "Yoga 03-08, Yoga 03-15", "Yoga 03-08, Yoga 03-15"),
    "weekly, the next month": (YOGA, "Yoga 04-04, Yoga 04-11", f"{YOGA}, Yoga 04-04, Yoga 04-11"),
    "a draft is published": (
        "Bal 03-05, Loto 03-12 ;;Brouillon",
        "Bal 03-05, Loto 03-12 ;;Publié",
        "Bal 03-05, Loto 03-12",
    ),
    "made private": (THREE, "Loto 03-12 ;;Privé", "Bal 03-05, -Loto 03-12, Foire 03-19"),
    "a draft takes a number": ("1 Bal 03-05", "1 Gala 04-02 ;;Brouillon", "Bal 03-05"),
}


@pytest.mark.parametrize("sequence", SEQUENCES.values(), ids=SEQUENCES)
def test_a_sequence_of_files(sequence):
    assert agenda(*sequence[:-1]) == sequence[-1]


@pytest.mark.parametrize("id", ["", "1", "E-71"])
@pytest.mark.parametrize("dates", ["tous les samedis du 6 au 27 mars 2027", "du 6 au 27 mars 2027"])
def test_a_notice_for_some_days_leaves_the_others(id, dates):
    for days in ("2027-03-06", "2027-03-13", "2027-03-27", "13 et 20 mars 2027"):
        partner = Partner()
        partner.send([f"{id};Marché;{dates};9h;Halles"])
        (before,) = (one.records for one in partner.documents.values())
        for _ in range(2):
            partner.send([f"{id};ANNULÉ - Marché;{days};9h;Halles"])
            series, notice = partner.documents.values()
            assert (series.records, series.entry.gone) == (before, False)
            assert notice.records[0]["status"] == "cancelled"


@pytest.mark.parametrize("row", ["5 mars 2027;20h;;complet", "5 mars 2027;15h;;supprimé", "12 mars 2027;16h"])
def test_a_row_for_one_sitting_leaves_the_others_and_says_so(row):
    partner = Partner()
    partner.send([";Cirque;5 et 12 mars 2027;15h et 20h"])
    partner.send([f";Cirque;{row}"])
    first = next(iter(partner.documents.values()))
    assert (len(first.records), first.entry.gone) == (4, False)
    assert "the others stay: line 2" in partner.notes[-1]


def test_a_doubt_about_an_id_is_said():
    partner = Partner()
    partner.send(rows("1 Bal 03-28"))
    partner.send(rows("1 Bal 04-25"))
    assert partner.notes == ["Taken as one more date, and not as a move: bal (2027-03-28 to 2027-04-25)."]


@pytest.mark.parametrize("cells", ["Cancelled;Halles", "ANNULÉ (grève);Halles", "20h-22h;Annulé", ";;Annulé"])
def test_a_notice_keeps_the_time_and_venue_that_it_displaces(cells):
    partner = Partner()
    partner.send([";Bal;2027-03-05;20h-22h;Halles"])
    (before,) = (one.records[0] for one in partner.documents.values())
    for again in ("", ";"):
        partner.send([f";Bal;2027-03-05;{cells}{again}"])
        assert [one.records for one in partner.documents.values()] == [[{**before, "status": "cancelled"}]]


def test_the_order_of_a_file_tells_the_year_of_its_last_rows():
    partner = Partner()
    partner.send([";Bal;13 mars", ";Loto;19 juin", ";Foire;11 décembre"])
    partner.send([";Bal;13 mars", ";Loto;19 juin", ";Foire;11 décembre"], on="2027-10-05")
    assert partner.agenda() == ["Bal 03-13", "Loto 06-19", "Foire 12-11"]
    partner.send([";Bal;13 mars", ";Loto;17 juin", ";Foire;10 décembre"], on="2028-01-10")
    assert partner.agenda()[3:] == ["Bal 2028-03-13", "Loto 2028-06-17", "Foire 2028-12-10"]

    partner = Partner()
    partner.send([";Bal;13 mars", ";Loto;19 mars", ";Foire;20 janvier"])
    assert partner.agenda()[2] == "Foire 01-20"


def test_a_person_may_say_what_absence_means():
    assert agenda(THREE, "Bal 03-05, Foire 03-19", absent="keep") == THREE
    assert agenda(THREE, "Loto 06-01", absent="withdraw") == "-Bal 03-05, Loto 06-01, -Foire 03-19"


def test_what_has_taken_place_is_neither_moved_nor_withdrawn():
    later = agenda(
        "71 Bal 03-05, 72 Loto 03-12, 73 Foire 04-19", "71 Bal 04-05, 73 Foire 04-19", on="2027-03-20"
    )
    assert later == "Bal 03-05, Loto 03-12, Foire 04-19, Bal 04-05"


def test_absence_waits_for_a_file_whose_rows_can_all_be_read():
    partner = Partner()
    partner.send(rows(THREE))
    partner.send([*rows("Bal 03-05, Foire 03-19"), ";Gala;bientôt"])
    assert ", ".join(partner.agenda()) == THREE
    assert "kept until all its rows can be read: loto" in partner.notes[0]
    partner.send(rows("Bal 03-05, Foire 03-19"))
    assert partner.agenda()[1] == "-Loto 03-12"


def test_a_file_in_another_layout_is_still_a_copy():
    partner = Partner()
    partner.send(rows(THREE))
    partner.send("Date,Nom,Remarque\n5 mars 2027,Bal,x\n19 mars 2027,Foire,y")
    assert partner.agenda() == ["Bal 03-05", "-Loto 03-12", "Foire 03-19"]


def test_a_deletion_needs_only_an_id():
    partner = Partner()
    partner.send(rows(NUMBERED))
    partner.send(["1;Cirque;;;;Brouillon"])
    partner.send(["2;;;;;Supprimé"])
    assert partner.agenda() == ["Bal 03-05", "-Loto 03-12", "Foire 03-19"]


@pytest.mark.parametrize("ids", [("", "", ""), ("1", "2", "3")])
def test_a_date_with_no_year_keeps_its_year_until_the_next_season(ids):
    partner, old = Partner(), [f"{ids[0]};Bal;13 mars", f"{ids[1]};Loto;20 mars et 20 novembre"]
    partner.send(old)
    for file in (old, [f"{row};20h" for row in old], [f"{row};21h" for row in old]):
        partner.send([*file, f"{ids[2]};Foire;23 octobre"], on="2027-10-01")
        assert partner.agenda() == ["Bal 03-13", "Loto 03-20", "Foire 10-23"]
    partner.send([";Gala;9 janvier", ";Bal;13 mars;21h"], on="2028-01-02")
    assert partner.agenda()[3:] == ["Gala 2028-01-09", "Bal 2028-03-13"]


def test_a_calendar_of_series_loses_one_and_makes_one_private():
    def series(name, day, **more):
        return event(UID=name, SUMMARY=name, DTSTART=f"202703{day}T180000", RRULE="FREQ=WEEKLY", **more)

    partner = Partner()
    partner.send(calendar(series("Yoga", "01"), series("Chorale", "02"), series("Judo", "03")))
    partner.send(calendar(series("Chorale", "02"), series("Judo", "03", CLASS="PRIVATE")), on="2027-04-10")
    assert [one[0] for one in partner.agenda()] == ["-", "C", "-"]


TITLES = ["Bal", "Loto", "Foire", "Concert", "Cirque", "Marché", "Opéra", "Dictée", "Yoga", "Kermesse"]


@settings(max_examples=40)
@given(st.sampled_from(["", "{position}", "E-{lasting}"]), st.permutations(TITLES), st.data())
def test_a_season_that_is_sent_again_after_each_change_stays_true(id, titles, data):
    days = st.integers(1, 200).map(lambda offset: date(2027, 3, 1) + timedelta(days=offset))
    truth = {"Début": date(2027, 3, 1), "Fin": date(2027, 12, 1)} | {
        one: data.draw(days) for one in titles[:4]
    }
    partner, documents = Partner(), {}
    for title in (None, *titles[3:6], titles[0]):
        if title in truth and data.draw(st.booleans()):
            del truth[title]
        elif title:
            truth[title] = data.draw(days)
        ordered = sorted(truth, key=truth.get)
        ids = [
            id.format(position=at, lasting=70 + sorted([*TITLES, "Début", "Fin"]).index(one))
            for at, one in enumerate(ordered, 1)
        ]
        partner.send([f"{own};{one};{truth[one]}" for own, one in zip(ids, ordered, strict=True)])
        live = {one: at for at, one in enumerate(partner.agenda()) if one[0] != "-"}
        assert live.keys() == {f"{one} {day:%m-%d}" for one, day in truth.items()}
        assert all(documents.setdefault(one.split()[0], at) == at for one, at in live.items())
