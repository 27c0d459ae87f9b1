import pytest
from babel.numbers import format_currency
from hypothesis import given, settings
from hypothesis import strategies as st

from glaneur.extract.amounts import find_amounts
from glaneur.extract.times import find_times


def times(text):
    return [f"{one.at:%H:%M}" + (f"-{one.until:%H:%M}" if one.until else "") for one in find_times(text)]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("à 20h30, 9 H, 19 h 05 min, 18 heures", ["20:30", "09:00", "19:05", "18:00"]),
        ("20 Uhr, 19.30 Uhr, Beginn: 20.15", ["20:00", "19:30", "20:15"]),
        ("7.30pm, 12 a.m., 12 PM, noon", ["19:30", "00:00", "12:00", "12:00"]),
        ("de 14h à 17h30", ["14:00-17:30"]),
        ("2–4 pm", ["14:00-16:00"]),
        ("11-1pm", ["11:00-13:00"]),
        ("19 bis 21 Uhr", ["19:00-21:00"]),
        ("23:00 - 05:30", ["23:00-05:30"]),
        ("20h - 12 €", ["20:00"]),
        ("Sets at 7:00 & 9:30 PM", ["19:00", "21:30"]),
        ("11:00, 2:00 and 4 pm", ["11:00", "14:00", "16:00"]),
        ("à 15 et 17h. Salle 3, 20h", ["15:00", "17:00", "20:00"]),
        ("20 h 30, 20H, Horaire:21h, 14h30/16h", ["20:30", "20:00", "21:00", "14:30", "16:00"]),
        ("de 10h à 12h et de 14h à 18h", ["10:00-12:00", "14:00-18:00"]),
        ("18h00 – 19h30, entre 14h et 18h", ["18:00-19:30", "14:00-18:00"]),
        ("de 20h à minuit, de midi à 14h", ["20:00-00:00", "12:00-14:00"]),
        ("Minuit\nmidi et demi\ndimanche midi", ["00:00", "12:30", "12:00"]),
        ("Concert en plein air à 21h. En famille, 10h", ["21:00", "10:00"]),
        ("20h avant-première, 19h 12 rue Haute", ["20:00", "19:00"]),
        ("2027-03-14T20:30", ["20:30"]),
        ("Canal du Midi, Midi Libre, Éditions de Minuit, les 24h du Mans, Durée\n6h", []),
        ("20h 12 €", ["20:00"]),
        ("Durée : 1h30. 1h15 sans entracte, 24h avant, 25:00, 12.50 €, 3 hommes, l'après-midi", []),
    ],
)
def test_times_are_read_and_lengths_are_not(text, found):
    assert times(text) == found


@given(st.times(), st.sampled_from(["%Hh%M", "%H h %M", "%H:%M", "%H.%M Uhr", "%I:%M %p", "%I.%M%p"]))
def test_every_spelling_of_a_time_is_read_back(at, spelling):
    assert times(f"Concert à {at:{spelling}}.") == [f"{at:%H:%M}"]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("12,50 €, 8€50 et 5 euros", [(12.5, "EUR"), (8.5, "EUR"), (5, "EUR")]),
        ("12/10/6 €", [(12, "EUR"), (10, "EUR"), (6, "EUR")]),
        ("de 8 à 20 €", [(8, "EUR"), (20, "EUR")]),
        ("15,- € / CHF 30.- / £7.50", [(15, "EUR"), (30, "CHF"), (7.5, "GBP")]),
        ("$1,200 or $5", [(1200, None), (5, None)]),
        ("20h30 - 9 €", [(9, "EUR")]),
        ("Fr. 25.– / Fr. 15.50 / 10.- Fr.", [(25, "CHF"), (15.5, "CHF"), (10, "CHF")]),
        ("Fr. 25.03., Fr. 20.00 Uhr, Fr. 5. März, Fr. 25.-27. Juni", []),
        ("1 200,5 €", [(1200.5, "EUR")]),
        ("Tarif:5 € 50, 6 euros 50\n7\n€", [(5.5, "EUR"), (6.5, "EUR"), (7, "EUR")]),
        ("5 euros 10 euros 12 € 50 places", [(5, "EUR"), (10, "EUR"), (12, "EUR")]),
        ("de 5 à 12 euros", [(5, "EUR"), (12, "EUR")]),
        ("8, 10 ou 12,5 €", [(8, "EUR"), (10, "EUR"), (12.5, "EUR")]),
        ("le 14/12 - 10 €, 20 h 30 - 9 €", [(10, "EUR"), (9, "EUR")]),
        ("Room 2 €15", [(15, "EUR")]),
        ("$3 million, 12 européens, $$$", []),
    ],
)
def test_amounts_are_read_with_their_currency(text, found):
    assert [(one.value, one.currency) for one in find_amounts(text)] == found


@pytest.mark.parametrize("separator", " '")
def test_no_amount_spans_a_long_row_of_numbers(separator):
    text = f"123{separator}" * 500 + "123 €"
    assert all(one.end - one.start < 30 for one in find_amounts(text))


@given(st.integers(0, 499_999), st.sampled_from(["fr", "en", "de", "de_CH"]), st.sampled_from(["EUR", "CHF"]))
def test_every_standard_spelling_of_an_amount_is_read_back(cents, locale, currency):
    found = find_amounts(format_currency(cents / 100, currency, locale=locale))
    assert [(one.value, one.currency) for one in found] == [(cents / 100, currency)]


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from(
            [
                *[
                    "0",
                    "1",
                    "12",
                    "24",
                    "59",
                    "000",
                    "٣",
                    "²",
                    "€",
                    "$",
                    "eur",
                    "h",
                    ":",
                    "pm",
                    "à",
                    "midi",
                    "-",
                    "/",
                    ".",
                    ",",
                ],
                " ",
            ]
        )
    ).map("".join)
)
def test_whatever_is_found_lies_inside_the_text(text):
    assert all(0 <= one.start < one.end <= len(text) for one in (*find_times(text), *find_amounts(text)))
