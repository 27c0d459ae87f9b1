from datetime import date, timedelta

import pytest
from babel.dates import format_date
from hypothesis import given, settings
from hypothesis import strategies as st

from glaneur.extract.dates import find_dates
from glaneur.extract.years import day_after_posting, last_day, likeliest_day

SEEN = date(2027, 1, 10)
DAYS = st.dates(date(2001, 1, 1), date(2060, 12, 31))


def day_of(written, seen, posted):
    if written.year:
        return written.in_year(written.year)
    return day_after_posting(written, posted) if posted else likeliest_day(written, seen)


def read(text, seen=SEEN, posted=None, **options):
    found = [(one, day_of(one, seen, posted)) for one in find_dates(text, **options)]
    return [f"{day}..{last_day(one, day)}" if one.until else str(day) for one, day in found]


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("Lundi 1er FÉVRIER 2027", ["2027-02-01"]),
        ("mar. 2 mars", ["2027-03-02"]),
        ("ven 5 fév", ["2027-02-05"]),
        ("Sa., 6. März '27", ["2027-03-06"]),
        ("Thurs, March 4th, 2027 at 7", ["2027-03-04"]),
        ("the 4th of March", ["2027-03-04"]),
        ("Fri\n5\nMar", ["2027-03-05"]),
        ("5 mars 20h30", ["2027-03-05"]),
        ("05.03.27, 05/03/2027 et 2027-03-05", ["2027-03-05"] * 3),
        ("Fr. 05.03. um 20.00 Uhr", ["2027-03-05"]),
        ("samedi 6/03", ["2027-03-06"]),
        ("avril 12 - 19 h 30", ["2027-04-12"]),
        ("du 17 au 26 mars 2028", ["2028-03-17..2028-03-26"]),
        ("du vendredi 5 au dimanche 7 mars", ["2027-03-05..2027-03-07"]),
        ("du 20 décembre au 4 janvier 2028", ["2027-12-20..2028-01-04"]),
        ("du 5 mars à 18h00 au 9 avril", ["2027-03-05..2027-04-09"]),
        ("May 9–10, 2028", ["2028-05-09..2028-05-10"]),
        ("March 5 - April 9, 2027", ["2027-03-05..2027-04-09"]),
        ("3.-5. März", ["2027-03-03..2027-03-05"]),
        ("les 5, 6 et 7 mars", ["2027-03-05", "2027-03-06", "2027-03-07"]),
        ("jeudi 4 et vendredi 5 mars", ["2027-03-04", "2027-03-05"]),
        ("March 5 & 6", ["2027-03-05", "2027-03-06"]),
        ("31 février 2027, mars 2027, 02.47.12.10.11, 02 47 12 10 11, 1/2 tarif, 10.11 €, 12 marches", []),
        ("15. Jänner 2028, 13. Mrz 2027", ["2028-01-15", "2027-03-13"]),
        ("Sábado 13 de marzo de 2027", ["2027-03-13"]),
        ("del 5 al 7 de marzo", ["2027-03-05..2027-03-07"]),
        ("le premier mai, le 1° juin", ["2027-05-01", "2027-06-01"]),
        ("Date:14 mars. samedi13mars2027", ["2027-03-14", "2027-03-13"]),
        ("14-Mar-28\n14 mars 28 à 20h\n14/mars/2028\n14 03 2028\n2028.03.14", ["2028-03-14"] * 5),
        ("14 mars 25 places", ["2027-03-14"]),
        ("dim.\n14\nmars\n2027", ["2027-03-14"]),
        ("mar.\n13\navril\n20h30", ["2027-04-13"]),
        ("MAR\n14\nAVR\n02", ["2027-03-14", "2027-04-02"]),
        ("14\nMAR\n02\nAVR", ["2027-03-14", "2027-04-02"]),
        ("Brumes\n14\n03\nOrage\n15\n/03\nPluie\n16\n03\n2028", ["2027-03-14", "2027-03-15", "2028-03-16"]),
        ("Du\n14\nau\n16\nmars", ["2027-03-14..2027-03-16"]),
        ("Fri\n5\n3\n10:00 pm", ["2027-03-05"]),
        ("Ages 14-18\nMarch 27-31, 2028", ["2028-03-27..2028-03-31"]),
        ("14 > 16 mars, 5-6-7 mai", ["2027-03-14..2027-03-16", "2027-05-05..2027-05-07"]),
        ("14.03 → 02.04.27", ["2027-03-14..2027-04-02"]),
        ("14.03 ➔ 02.04", ["2027-03-14..2027-04-02"]),
        ("du 14.03 au 02.04", ["2027-03-14..2027-04-02"]),
        ("du 14 au 16/03", ["2027-03-14..2027-03-16"]),
        ("du 30 au 2 janvier 2028", ["2027-12-30..2028-01-02"]),
        ("du 5 au 7 et du 12 au 14 mars", ["2027-03-05..2027-03-07", "2027-03-12..2027-03-14"]),
        ("Samedi 6 et dimanche 7 février", ["2027-02-06", "2027-02-07"]),
        ("Dimanche 31 et lundi 1er février", ["2027-01-31", "2027-02-01"]),
        ("March 5, 6 and 7, 2028", ["2028-03-05", "2028-03-06", "2028-03-07"]),
        ("vendredi 5 à 20h et dimanche 7 mars à 17h", ["2027-03-05", "2027-03-07"]),
        ("le 5 à 20h30 et le 7 mars", ["2027-03-05", "2027-03-07"]),
        ("JANVIER\nSamedi 9 : Vœux, salle 2\nFÉVRIER\nSam. 6 : Loto", ["2027-01-09", "2027-02-06"]),
        ("Mars 2028\n4 : Loto\nDu 9 au 12 : Salon", ["2028-03-04", "2028-03-09..2028-03-12"]),
        ("Du 29 mars au 4 avril 2027\nJeu 1er", ["2027-03-29..2027-04-04", "2027-04-01"]),
        ("Lun 11\nMar 12\nDu 6 au 12 janvier", ["2027-01-11", "2027-01-12", "2027-01-06..2027-01-12"]),
        ("Du 6 au 12 janvier\nLun 11 Mar 12", ["2027-01-06..2027-01-12", "2027-01-11", "2027-01-12"]),
        ("Le 5 mars 2027\nSamedi 6 : bal\nLundi 7 : rien", ["2027-03-05", "2027-03-06"]),
        ("MARS\nSon 1er album, samedi 10-12h, dimanche 14h, lundi 9 h, Fr. 25.–", []),
        ("Janvier\nFévrier\nMars\nSamedi 9", []),
        ("Page\n09\n10\n11\n12\nsur\n10\n11", []),
        ("8/10/12 €, 10.10 - 11.10 Uhr, 8 | 10 | 12", []),
        ("Tarifs 12/10 €, version 1.2.3, 24/7", []),
    ],
)
def test_dates_are_read_as_people_write_them(text, days):
    assert read(text) == days


@pytest.mark.parametrize(
    ("text", "month_first", "day"),
    [
        ("03/04/2027", False, "2027-04-03"),
        ("03/04/2027", True, "2027-03-04"),
        ("03/04/2027 or 25/04/2027", True, "2027-04-03"),
        ("Saturday 03/04/2027", True, "2027-04-03"),
        ("04/25/2027", False, "2027-04-25"),
    ],
)
def test_the_order_of_day_and_month_follows_any_proof_in_the_text(text, month_first, day):
    assert read(text, month_first=month_first)[0] == day


def test_the_pages_own_language_is_read_too():
    assert read("5 de març de 2027", language="ca") == ["2027-03-05"]
    assert read("5 ago 2027", language="es-MX") == ["2027-08-05"]
    assert read("5 ago 2027", language="../en") == []


@pytest.mark.parametrize(
    ("text", "posted", "day"),
    [
        ("5 décembre", None, "2026-12-05"),
        ("5 juin", None, "2027-06-05"),
        ("dimanche 5 décembre", None, "2027-12-05"),
        ("jeudi 5 décembre", None, "2024-12-05"),
        ("5 janvier", date(2019, 12, 1), "2020-01-05"),
        ("28 novembre", date(2019, 12, 1), "2019-11-28"),
    ],
)
def test_the_year_comes_from_the_weekday_the_posting_and_the_fetch(text, posted, day):
    assert read(text, posted=posted) == [day]


@given(
    DAYS,
    st.sampled_from(["fr", "en_US", "en_GB", "de", "es", "de_AT"]),
    st.sampled_from(["full", "long", "medium", "short"]),
)
def test_every_standard_spelling_of_a_day_is_read_back(day, locale, style):
    assert read(format_date(day, style, locale), language=locale, month_first=locale == "en_US") == [str(day)]


@given(DAYS, st.integers(-330, 330), st.sampled_from(["fr", "en", "de"]))
def test_a_weekday_fixes_the_year_before_or_after_the_fetch(day, offset, locale):
    assert read(format_date(day, "EEEE d MMMM", locale), seen=day + timedelta(offset)) == [str(day)]


@given(
    DAYS, st.sampled_from(["EEE\nd\nMMM\ny", "MMM\ndd\ny", "dd\nMM\ny", "MMMM y\nEEEE d", "MMMM y\nEEE d"])
)
def test_a_day_laid_out_on_several_lines_is_read_back(day, layout):
    assert read(f"Brumes\n{format_date(day, layout, 'fr')}\nThéâtre", language="fr") == [str(day)]


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from(
            [
                *[
                    "0",
                    "1",
                    "12",
                    "29",
                    "31",
                    "2027",
                    "feb",
                    "mai",
                    "lun",
                    "mar",
                    ":",
                    "au",
                    "et",
                    "-",
                    "/",
                    ".",
                    ",",
                    "h",
                ],
                " ",
                "\n",
            ]
        )
    ).map("".join)
)
def test_whatever_is_found_is_a_real_day_inside_the_text(text):
    for one in find_dates(text):
        assert 0 <= one.start < one.end <= len(text)
        assert one.in_year(one.year or 2028)
