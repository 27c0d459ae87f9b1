"""Replies of the smallest model, in this process."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glaneur.local.inference import generation
from glaneur.local.inference.generation import Generator, copied
from glaneur.local.inference.known import KNOWN
from glaneur.local.inference.network import Network
from glaneur.local.inference.prompts import ChatTokenizer
from glaneur.local.weights import model_path
from glaneur.settings import Settings
from tests.services import SMALL_MODEL

CHAT = KNOWN[SMALL_MODEL].chat
SCHEMA = {
    "type": "object",
    "properties": {"title": {"type": "string", "maxLength": 60}},
    "required": ["title"],
    "additionalProperties": False,
}
TURNS = [
    {"role": "system", "content": "Copy the title."},
    {"role": "user", "content": "Title: A Winter Walk by the River"},
    {"role": "assistant", "content": '{"title": "A Winter Walk by the River"}'},
    {"role": "user", "content": "Title: The Long Night of the Paper Lanterns"},
]


@pytest.fixture(scope="module")
def folder():
    return model_path(Settings(llm_model=SMALL_MODEL), print)


@pytest.fixture(scope="module")
def generator(folder):
    return Generator(folder, CHAT, threads=1)


@pytest.fixture(scope="module")
def chat(folder):
    return ChatTokenizer(folder, CHAT)


def test_guessing_gives_the_same_reply_in_fewer_steps(generator, monkeypatch):
    steps, scores = [], Network.scores
    monkeypatch.setattr(Network, "scores", lambda *arguments: steps.append(1) or scores(*arguments))
    guessed, steps_with_guesses = generator.reply(TURNS, SCHEMA, 50), len(steps)
    steps.clear()
    monkeypatch.setattr(generation, "STEP", 1)
    plain = generator.reply(TURNS, SCHEMA, 50)

    assert (guessed.text, guessed.finished) == (plain.text, True)
    assert json.loads(plain.text) == {"title": "The Long Night of the Paper Lanterns"}
    assert steps_with_guesses < len(steps)


@pytest.mark.parametrize("schema", [SCHEMA, None])
@pytest.mark.parametrize("limit", [1, 6])
def test_a_reply_is_cut_at_its_limit_exactly(generator, schema, limit):
    reply = generator.reply(TURNS, schema, limit)
    assert (reply.tokens, reply.finished) == (limit, False)


def test_a_reply_with_no_schema_ends_by_itself(generator):
    assert generator.reply(TURNS, None, 60).finished


def test_a_choice_may_look_like_a_mark(generator):
    reply = generator.reply(TURNS, {"enum": ["a <|im_end|> b"]}, 30)
    assert (json.loads(reply.text), reply.finished) == ("a <|im_end|> b", True)


@pytest.mark.parametrize("schema", [{"type": "planet"}, {"$ref": "#/$defs/absent"}, {"enum": []}])
def test_a_schema_that_cannot_be_followed_is_refused(generator, schema):
    with pytest.raises(ValueError, match=r"\AThe schema cannot be followed: .+\Z"):
        generator.reply(TURNS, schema, 10)


@given(st.lists(st.sampled_from(["<|im_end|>", "<|im_start|>", "<|endoftext|>", "été", "<", " ", "\n", "2"])))
def test_a_page_stays_text_and_loses_nothing(chat, pieces):
    page = "".join(pieces)
    tokens = chat.prompt([{"role": "user", "content": page}])
    words = [token for token in tokens if not chat.tokenizer.is_special_token(token)]
    assert len(tokens) - len(words) == 3
    assert chat.tokenizer.decode_str(words) == f"user\n{page}\nassistant\n"


@given(st.lists(st.integers(0, 3), min_size=3), st.integers(0, 3))
def test_a_guess_is_what_once_followed_the_last_token(tokens, count):
    guess = copied(tokens, count)
    assert len(guess) <= count
    assert bool(guess) == (count > 0 and tokens[-1] in tokens[:-1])
    assert bytes([tokens[-1], *guess]) in bytes(tokens)
