import pytest
from hypothesis import given
from hypothesis import strategies as st

from glaneur.capture.words import fold, locate, squeeze, tidy

PAGE = "Théâtre de l’Étang\nSamedi 15 mai, 20 h 30\nTarif : 15 € ou 2,5 € — Parisien"


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("theatre de l'etang", "Théâtre de l’Étang"),
        ("Étang Samedi", "Étang\nSamedi"),
        ("20h30", "20 h 30"),
        ("15€", "15 €"),
        ("5 mai", None),
        ("5 €", None),
        ("25 €", None),
        ("15 $", None),
        ("Paris", None),
        ("", None),
        ("…", None),
    ],
)
def test_a_quote_is_found_in_any_spelling_but_never_inside_a_word_or_number(quote, found):
    assert locate(quote, PAGE) == found


@given(st.text())
def test_folding_keeps_every_offset(text):
    assert len(fold(text)) == len(text)


@given(st.text(max_size=6), st.text())
def test_what_is_located_is_in_the_text(quote, text):
    found = locate(quote, page := tidy(f"{text} {quote}"))
    assert found is None or (found in page and squeeze(found) == squeeze(tidy(quote)))
