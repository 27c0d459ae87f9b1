"""What needs no Airflow: highlighting, links, charts, the language, and the accounts."""

import re

import lxml.html
from hypothesis import given
from hypothesis import strategies as st

from glaneur.local import airflow_keys
from glaneur.web.charts import bars, version_marks
from glaneur.web.markup import highlight, prose, web_link
from glaneur.web.wording import choose_language

awkward = st.lists(
    st.sampled_from(
        ["<b>", '"', "'", "`", " ", "&", "a", "5", "é", "[run 3", "http://x", "javascript:", "blobs/"]
    )
).map("".join)


@given(awkward, st.lists(st.tuples(st.integers(0, 30), st.integers(1, 9)), max_size=4))
def test_highlighting_keeps_the_text_and_marks_each_quote_whole(text, spans):
    quotes = {str(number): text[start : start + size] for number, (start, size) in enumerate(spans)}
    pieces = highlight(text, quotes)
    assert "".join(piece.text for piece in pieces) == text
    for name, quote in quotes.items():
        assert "".join(piece.text for piece in pieces if name in piece.fields) == quote


def test_a_quote_is_marked_as_whole_words_and_whatever_its_case():
    pieces = highlight("Plein 15 €, réduit 5 €. VENDREDI", {"price": "5 €", "day": "vendredi"})
    assert [piece.text for piece in pieces] == ["Plein 15 €, réduit ", "5 €", ". ", "VENDREDI"]


@given(awkward)
def test_collected_text_makes_no_markup_of_its_own(text):
    for shown, places in ((web_link(text), ("http://",)), (prose(text, "/glaneur"), ("/glaneur/",))):
        for element in lxml.html.fromstring(f"<p>{shown}</p>").iterdescendants():
            assert element.tag == "code" or (element.tag == "a" and element.get("href").startswith(places))
            assert set(element.attrib) <= {"href", "rel", "target"}


def test_an_address_with_a_secret_is_masked_and_is_no_link():
    assert web_link("https://x.example/?token=s3same") == "https://x.example/?token=***"


@given(st.lists(st.none() | st.floats(0, 1e9), max_size=400))
def test_each_known_value_has_a_bar_inside_the_chart(values):
    drawn = re.findall(
        r"M([\d.]+) 100v-([\d.]+)h([\d.]+)", "".join(bars(values, "x" * len(values)).paths.values())
    )
    assert len(drawn) == sum(value is not None for value in values)
    assert all(
        float(left) + float(width) < 100.02 and 0 < float(height) <= 100 for left, height, width in drawn
    )


def test_a_run_whose_connector_did_not_load_starts_no_version():
    assert [version for _, version in version_marks([1, None, 1, 2, 2, 1])] == [1, 2, 1]


def test_the_first_known_wish_chooses_the_language():
    assert choose_language(None, "xx", "de-DE,fr;q=0.8,en;q=0.5", "en") == "fr"


def test_accounts_are_added_and_removed_and_the_administrator_stays(project):
    folder = project.settings.home / "airflow"
    assert project.json("user", "add", "camille")["role"] == "viewer"
    project.glaneur("user", "add", "dominique", "--role", "user")
    project.glaneur("user", "remove", "camille")
    for refused in (("add", "a:admin"), ("add", "admin"), ("remove", "admin"), ("remove", "camille")):
        project.glaneur("user", *refused, status=2)
    assert airflow_keys.options(folder)["CORE__SIMPLE_AUTH_MANAGER_USERS"] == "admin:admin,dominique:user"
    assert "camille" not in (folder / "passwords.json").read_text()
