"""Small caches that spare a capture repeated work."""

import threading
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from glaneur.capture.content import Raw

T = TypeVar("T")
P = ParamSpec("P")

LONGEST_TEXT = 400
MOST_TEXTS = 20_000


class Memo(dict[str, T]):
    """A cache in which `memo[text]` is `meaning(text)`.

    Unlike `lru_cache`, it keeps no long text, so its size is bounded.
    """

    def __init__(self, meaning: Callable[[str], T]) -> None:
        self._meaning = meaning

    def __missing__(self, text: str) -> T:
        found = self._meaning(text)
        if len(self) >= MOST_TEXTS:
            self.clear()
        if len(text) <= LONGEST_TEXT:
            self[text] = found
        return found


def once_per_blob(parse: Callable[Concatenate[Raw, P], T]) -> Callable[Concatenate[Raw, P], T]:
    """Cache the result for the last blob, since the entries of a feed share one and come in a row."""
    # Each thread works on a site of its own.
    last = threading.local()

    def remembered(raw: Raw, /, *args: P.args, **kwargs: P.kwargs) -> T:
        blob = (raw.body, raw.content_type, args, kwargs)
        if getattr(last, "blob", None) != blob:
            last.parsed = parse(raw, *args, **kwargs)
        # Holding the very object lets the next comparison end at its identity.
        last.blob = blob
        parsed: T = last.parsed
        return parsed

    return remembered
