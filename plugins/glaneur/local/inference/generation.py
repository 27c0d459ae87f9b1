"""Writes a model's likeliest reply that fits a JSON schema."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from llguidance import LLMatcher

from glaneur.local.inference.known import ChatFormat
from glaneur.local.inference.network import CONTEXT_TOKENS, Network
from glaneur.local.inference.prompts import ChatTokenizer

# The processor's kernels work on four tokens in the time of two, so each step is filled up with guesses.
STEP = 4
LAYOUT: Any = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
ANY_TEXT = LLMatcher.grammar_from_regex("(?s:.*)")


@dataclass(frozen=True)
class Reply:
    text: str
    finished: bool
    prompt_tokens: int
    tokens: int
    cached_tokens: int
    """Those of the prompt that were read for an earlier reply."""


class Generator:
    def __init__(self, folder: Path, chat: ChatFormat, threads: int) -> None:
        # First, so that the network gives back the memory that reading the tokenizer took.
        self._chat = ChatTokenizer(folder, chat)
        self._tokenizer = self._chat.tokenizer
        self._network = Network(folder, threads)

    def reply(
        self, messages: Sequence[Mapping[str, str]], schema: dict[str, Any] | None, limit: int
    ) -> Reply:
        """Return the reply. Raise ValueError for a schema that cannot be followed, or too long a prompt."""
        grammar = ANY_TEXT if schema is None else LLMatcher.grammar_from_json_schema(schema, LAYOUT)
        matcher = LLMatcher(self._tokenizer, grammar, log_level=0)
        _raise_if_failed(matcher)
        tokens = self._chat.prompt(messages)
        start, room = len(tokens), CONTEXT_TOKENS - 2 * STEP
        if start >= room:
            raise ValueError(f"The prompt's {start} tokens exceed the context length of {room}.")
        end, cached, unread = min(start + limit, room), self._network.remembered(tokens), start
        while not matcher.is_stopped() and len(tokens) < end:
            # What the schema leaves no choice about, such as a key, is not asked of the model.
            forced = matcher.compute_ff_tokens()[: end - len(tokens)]
            matcher.consume_tokens(forced)
            tokens += forced
            if matcher.is_stopped() or len(tokens) == end:
                break
            guesses = copied(tokens, -(unread + len(forced)) % STEP)
            rows = self._network.scores(tokens + guesses, len(guesses) + 1)
            for row, guess in zip(rows, [*guesses, None], strict=True):
                allowed = np.frombuffer(matcher.compute_logit_bias(), np.uint8)[: len(row)]
                tokens.append(int(np.where(allowed, row, -np.inf).argmax()))
                matcher.consume_token(tokens[-1])
                if tokens[-1] != guess or matcher.is_stopped() or len(tokens) == end:
                    break
            unread = 1
        _raise_if_failed(matcher)
        written = [token for token in tokens[start:] if token != self._tokenizer.eos_token]
        return Reply(self._tokenizer.decode_str(written), matcher.is_stopped(), start, len(written), cached)


def _raise_if_failed(matcher: LLMatcher) -> None:
    if matcher.is_error():
        raise ValueError(f"The schema cannot be followed: {matcher.get_error().splitlines()[0]}")


def copied(tokens: list[int], count: int) -> list[int]:
    """Guess the next tokens: those that last followed the same ending, since a reply mostly quotes."""
    earlier = np.array(tokens)
    ends = np.flatnonzero(earlier[:-1] == tokens[-1])
    for back in (1, 2):
        longer = ends[(ends >= back) & (earlier[ends - back] == tokens[-1 - back])]
        ends = longer if len(longer) else ends
    return tokens[ends[-1] + 1 :][:count] if len(ends) else []
