"""Each quick path gives what the plain one does."""

import re
import unicodedata
from urllib.parse import urljoin

from hypothesis import given
from hypothesis import strategies as st

from glaneur.capture import memo
from glaneur.capture.content import Raw
from glaneur.capture.footer import POSTAL, has_postcode
from glaneur.capture.heading import SEPARATOR, own_title
from glaneur.capture.layout import lay_out
from glaneur.capture.markup import PLAINLY_ABSOLUTE, absolute, parse_html
from glaneur.capture.words import PLAIN, UNSTORABLE, fold, squeeze, tidy

TEXTS = st.text() | st.text("aZ9_ \t\n\x1c\x85\xa0\xad\u0301\u200b\ue000éİΣ½’–€")


@given(TEXTS)
def test_text_is_tidied_folded_and_squeezed_letter_by_letter(text):
    assert tidy(text) == unicodedata.normalize("NFC", " ".join(UNSTORABLE.sub("", text).split()))
    folded = "".join(PLAIN.get(one, unicodedata.normalize("NFKD", one)[0].lower()[0]) for one in text)
    assert fold(text) == folded
    assert squeeze(text) == re.sub(r"[\W_]+", "", folded)


@given(st.from_regex(PLAINLY_ABSOLUTE, fullmatch=True))
def test_a_plainly_absolute_address_needs_no_joining(address):
    assert urljoin("https://venue.example/a/b?c", address) == address


@given(st.from_regex(POSTAL))
def test_the_quick_look_for_a_postcode_misses_none(line):
    assert has_postcode(line)


@given(st.lists(st.sampled_from(["Le Pré", "le pré", "Hamlet", " | ", " - ", "- ", " "])).map("".join))
def test_a_title_loses_the_sites_name_at_its_start_and_all_from_where_it_follows_a_separator(title):
    pattern = f"{SEPARATOR.pattern}Le Pré.*|^Le Pré(?:{SEPARATOR.pattern}|$)"
    assert own_title(title, "Le Pré") == re.sub(pattern, "", title, flags=re.I)


def test_an_element_that_shows_nothing_still_parts_two_words():
    page = parse_html(Raw(b'<p><b>Salle 2</b><meta itemprop="x">5 mars</p>', ""))
    assert [line.text for line in lay_out(page).lines] == ["Salle 2 5 mars"]


def test_a_memo_keeps_neither_long_texts_nor_too_many():
    lengths = memo.Memo(len)
    assert lengths["a" * 5000] == 5000
    assert not lengths
    assert [lengths[f"{number:6}"] for number in range(memo.MOST_TEXTS + 1)] == [6] * (memo.MOST_TEXTS + 1)
    assert len(lengths) <= memo.MOST_TEXTS


@given(
    st.text("/.a?#%;: ", max_size=8),
    st.sampled_from(["https://a.example", "http://A.example:81/b/c?d", "https://u@a.example/", ""]),
)
def test_an_address_from_the_root_is_joined_as_urljoin_does(path, base):
    address = f"/a{path}".strip()
    assert absolute(address, base) == (urljoin(base, " ".join(address.split())) if base else None)
