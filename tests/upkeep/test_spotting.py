from hypothesis import given
from hypothesis import strategies as st

from glaneur.operations.forget.search import GONE, Quotes

LINES = st.text(st.characters(categories=("L", "N", "P", "Zs")), max_size=90).map(str.strip)


@given(LINES, LINES.filter(bool), LINES, st.lists(LINES, max_size=3))
def test_nothing_is_left_from_a_quote_onwards(before, quote, after, others):
    cut = Quotes([quote, *others]).cut(f"{before} {quote} {after}")
    assert cut.endswith(GONE)
    assert f"{before} ".startswith(cut.removesuffix(GONE))


def test_a_longer_address_is_another_page_and_a_cut_sentence_is_the_same():
    sentence = "A long description that goes on well past the point where a message would cut it short"
    quotes = Quotes(["https://a.example/1", sentence])
    for other in ("10", "1/2", "1?page=2", "1.html"):
        assert not quotes.stand_in(f"https://a.example/{other} failed.")
    assert quotes.cut("It failed: https://a.example/1.") == f"It failed: {GONE}"
    assert quotes.cut(f"Found {sentence[:70]}…") == f"Found {GONE}"
