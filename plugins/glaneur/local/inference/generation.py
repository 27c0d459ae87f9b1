"""Writes a model's likeliest reply that fits a JSON schema."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from llguidance import LLMatcher, LLTokenizer

from glaneur.local.inference.known import ChatFormat
from glaneur.local.inference.network import CONTEXT_TOKENS, Network

# The processor's kernels work on four tokens in the time of two, so each step is filled up with guesses.
STEP = 4


@dataclass(frozen=True)
class Reply:
    text: str
    finished: bool
    prompt_tokens: int
    tokens: int


class Generator:
    def __init__(self, folder: Path, chat: ChatFormat, threads: int) -> None:
        self._network, self._chat = Network(folder, threads), chat
        definition, size = (folder / "tokenizer.json").read_text("utf-8"), self._network.vocabulary_size
        (end,) = LLTokenizer(definition, size).tokenize_str(chat.end, parse_special=True)
        self._tokenizer = LLTokenizer(definition, size, end, LLTokenizer.json_slices())

    def reply(self, messages: Sequence[Mapping[str, str]], schema: dict[str, Any], limit: int) -> Reply:
        """Return the reply. Raise ValueError for a schema that cannot be followed, or too long a prompt."""
        layout = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
        matcher = LLMatcher(self._tokenizer, LLMatcher.grammar_from_json_schema(schema, layout), log_level=0)
        if matcher.is_error():
            raise ValueError(f"The schema cannot be followed: {matcher.get_error()}")
        tokens = self._prompt(messages)
        start, room = len(tokens), CONTEXT_TOKENS - 2 * STEP
        if start >= room:
            raise ValueError(f"The prompt's {start} tokens exceed the context length of {CONTEXT_TOKENS}.")
        unread = start
        while not matcher.is_stopped() and len(tokens) < min(start + limit, room):
            # What the schema leaves no choice about, such as a key, is not asked of the model.
            forced = matcher.compute_ff_tokens()[: room - len(tokens)]
            matcher.consume_tokens(forced)
            tokens += forced
            if matcher.is_stopped():
                break
            guesses = copied(tokens, -(unread + len(forced)) % STEP)
            rows = self._network.scores(tokens + guesses, len(guesses) + 1)
            for row, guess in zip(rows, [*guesses, None], strict=True):
                allowed = np.frombuffer(matcher.compute_logit_bias(), np.uint8)[: len(row)]
                tokens.append(int(np.where(allowed, row, -np.inf).argmax()))
                matcher.consume_token(tokens[-1])
                if tokens[-1] != guess or matcher.is_stopped():
                    break
            unread = 1
        written = [token for token in tokens[start:] if token != self._tokenizer.eos_token]
        return Reply(self._tokenizer.decode_str(written), matcher.is_accepting(), start, len(written))

    def _prompt(self, messages: Sequence[Mapping[str, str]]) -> list[int]:
        def marks(text: str) -> list[int]:
            return self._tokenizer.tokenize_str(text, parse_special=True)

        tokens = []
        for message in messages:
            words = self._tokenizer.tokenize_str(message["content"])
            tokens += marks(getattr(self._chat, message["role"]))
            tokens += [token for token in words if not self._tokenizer.is_special_token(token)]
            tokens += marks(f"{self._chat.end}\n")
        return tokens + marks(self._chat.assistant)


def copied(tokens: list[int], count: int) -> list[int]:
    """Guess the next tokens: those that last followed the same ending, since a reply mostly quotes."""
    earlier = np.array(tokens)
    ends = np.flatnonzero(earlier[:-1] == tokens[-1])
    for back in (1, 2):
        longer = ends[(ends >= back) & (earlier[ends - back] == tokens[-1 - back])]
        ends = longer if len(longer) else ends
    return tokens[ends[-1] + 1 :][:count] if len(ends) else []
