"""Remembers what a short text means. The pages of a site repeat a few hundred class names without end."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

LONGEST_TEXT = 400
MOST_TEXTS = 20_000


class Memo(dict[str, T]):
    """`memo[text]` is `meaning(text)`. Unlike `lru_cache`, it keeps no long text, so its size is bounded."""

    def __init__(self, meaning: Callable[[str], T]) -> None:
        self._meaning = meaning

    def __missing__(self, text: str) -> T:
        found = self._meaning(text)
        if len(self) >= MOST_TEXTS:
            self.clear()
        if len(text) <= LONGEST_TEXT:
            self[text] = found
        return found
