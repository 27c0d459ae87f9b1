"""Turns a chat into tokens, in such a way that no text is taken for one of the model's own marks."""

import json
import re
import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path

from llguidance import LLTokenizer

from glaneur.local.inference.known import ChatFormat


class ChatTokenizer:
    def __init__(self, folder: Path, chat: ChatFormat) -> None:
        self._chat = chat
        definition = json.loads((folder / "tokenizer.json").read_bytes())
        ids = {token["content"]: token["id"] for token in definition["added_tokens"]}
        # A tokenizer finds "<|im_end|>" in any text, so each mark gets a name that no page can know.
        secret = secrets.token_hex(16)
        self._names = {mark: f"<{secret}{mark}>" for mark in ids}
        self._marks = re.compile("|".join(map(re.escape, ids)))
        vocabulary = definition["model"]["vocab"]
        for token in definition["added_tokens"]:
            mark = token["content"]
            token["content"] = self._names[mark]
            if mark in vocabulary:
                vocabulary[self._names[mark]] = vocabulary.pop(mark)
        size = json.loads((folder / "config.json").read_bytes())["vocab_size"]
        self.tokenizer = LLTokenizer(json.dumps(definition), size, ids[chat.end], LLTokenizer.json_slices())

    def prompt(self, messages: Sequence[Mapping[str, str]]) -> list[int]:
        """Return the tokens of the turns, and of the opening of the reply."""
        tokens = []
        for message in messages:
            tokens += self._with_marks(getattr(self._chat, message["role"]))
            tokens += self.tokenizer.tokenize_str(message["content"])
            tokens += self._with_marks(f"{self._chat.end}\n")
        return tokens + self._with_marks(self._chat.assistant)

    def _with_marks(self, text: str) -> list[int]:
        return self.tokenizer.tokenize_str(self._marks.sub(lambda mark: self._names[mark[0]], text))
