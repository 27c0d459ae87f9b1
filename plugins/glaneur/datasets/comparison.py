"""What a dataset tells `glaneur compare` about matching its items with another system's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from glaneur.capture.content import Capture
from glaneur.extract.reading import Fields


@dataclass(frozen=True)
class Aspect:
    """One thing that both systems should know about an item."""

    name: str
    fields: tuple[str, ...]
    """All that it rests on. The first field that has evidence is the one quoted."""
    shown: Callable[[Fields], str | None]
    """Its value in words, or None if it is not known."""
    agree: Callable[[Fields, Fields], bool]
    passage: Callable[[Fields, Capture], str | None]
    """The words of a page that state its value, if any do."""


class Likeness(NamedTuple):
    score: float
    sure: bool


class Clues(NamedTuple):
    """What the other rows and items tell about a pair."""

    same_page: bool
    only_ones: bool
    """No other row or item has that page or, failing a page, that name."""
    only_ones_that_day: bool


@dataclass(frozen=True)
class Comparison:
    aspects: Sequence[Aspect]
    name: Callable[[Fields], str]
    day: Callable[[Fields], str]
    likeness: Callable[[Fields, Fields, Clues], Likeness | None]
    """Whether a row and an item are the same thing. None means that they are not."""
