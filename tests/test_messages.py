import ast
import json
from datetime import UTC, datetime
from string import Formatter
from zoneinfo import ZoneInfo

from babel.messages.pofile import read_po
from hypothesis import given
from hypothesis import strategies as st

from glaneur.language import FRENCH
from glaneur.messages import Message, joined, quote, worded
from glaneur.store.masking import as_json
from tests.catalogue import SOURCE, Text, calls_to, used_texts

TIMES = st.integers(0, 2**32).map(lambda seconds: datetime.fromtimestamp(seconds, UTC))
VALUES = st.none() | st.text() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TIMES


def holding(value):
    return Message("holding", "<{value}>", value=value)


MESSAGES = st.recursive(
    VALUES.map(holding),
    lambda inner: (
        inner.map(holding)
        | st.lists(inner, max_size=3).map(joined)
        | st.lists(inner, max_size=3).map(holding)
    ),
)


def catalogue():
    with FRENCH.open("rb") as source:
        return {Text(one.context, one.id): one.string for one in read_po(source) if one.id}


def names_in(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


@given(MESSAGES)
def test_a_message_comes_back_from_storage_as_it_was(message):
    assert Message.load(json.loads(json.dumps(message.stored()))) == message


@given(
    st.text() | st.sampled_from(["{value}", "{0.__class__}", "%(x)s", "Records"]),
    st.sampled_from(["en", "fr"]),
)
def test_text_from_a_site_stays_text(text, language):
    assert quote(text).worded(language) == text
    assert holding(text).worded(language) == f"<{text}>"


@given(MESSAGES)
def test_editing_reaches_every_text_and_no_template(message):
    edited = message.edited(lambda text: "§")
    assert [one.template for one in edited.parts()] == [one.template for one in message.parts()]
    texts = [value for one in edited.parts() for value in one.values.values() if isinstance(value, str)]
    assert set(texts) <= {"§"}


def test_a_stored_message_holds_no_secret_and_nothing_that_postgres_refuses():
    message = joined([holding("https://me:hunter2@a.example/?token=hunter2"), holding(["\0\ud800"])])
    assert worded(as_json(message)) == "<https://***@a.example/?token=***> <>"


def test_times_and_figures_are_the_readers():
    since = Message("since", "since {moment}", moment=datetime(2027, 7, 1, 23, 30, tzinfo=UTC))
    shares = Message("shares", "({before:.0%} before, {now:.0%} now)", before=0.9, now=0)
    assert str(joined([since, shares])) == "since 2027-07-01 23:30 UTC (90% before, 0% now)"
    assert (
        joined([since, shares]).worded("fr", ZoneInfo("Europe/Paris"))
        == "depuis le 02/07/2027 à 01:30 CEST (90\xa0% avant, 0\xa0% maintenant)"
    )


def test_every_text_is_in_the_catalogue_and_no_other():
    french = catalogue()
    assert french.keys() == used_texts()
    assert all(all(text) if isinstance(text, tuple) else text for text in french.values())


def test_a_translation_names_only_values_that_its_message_has():
    for text, french in catalogue().items():
        if text.code:
            assert names_in(french) == names_in(text.english), text


def test_a_message_is_given_every_value_that_it_names():
    for file, call in calls_to("Message"):
        given = {keyword.arg for keyword in call.keywords}
        if file.name != "messages.py":
            code, template = (ast.literal_eval(one) for one in call.args)
            assert None in given or names_in(template) <= given, (file, code)


def test_the_store_words_no_message():
    made = calls_to("Message", "GlaneurError", "InputError", "ServiceError", "CaptureError")
    assert [str(file) for file, _ in made if file.parts[0] == "store"] == []


def test_there_is_no_other_catalogue():
    assert [file.name for file in SOURCE.rglob("*") if file.suffix == ".po"] == ["fr.po"]
    assert not list((SOURCE / "monitor").rglob("*.toml"))
