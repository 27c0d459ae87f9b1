"""A text by lines, and what stands around a place in it."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import Protocol, TypeVar

from glaneur.capture.words import fold


class Placed(Protocol):
    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


Found = TypeVar("Found", bound=Placed)


def between(found: Sequence[Found], start: int, end: int) -> Sequence[Found]:
    first, last = (bisect_left(found, offset, key=lambda one: one.start) for offset in (start, end))
    return found[first:last]


class Lines:
    def __init__(self, text: str, legible: str) -> None:
        """`legible` is the text with what must not be read blanked out."""
        self.text, self.folded = text, fold(legible)
        self.lines = text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self.lines)]

    def row(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def offset(self, row: int) -> int:
        return self._starts[min(max(row, 0), len(self.lines))]

    def before(self, offset: int, size: int = 60) -> str:
        """Return the folded words that lead to an offset: its line's, or the line above as a label."""
        row = self.row(offset)
        start = self.offset(row if offset > self.offset(row) else row - 1)
        return self.folded[max(start, offset - size) : offset]

    def after(self, offset: int, size: int = 60) -> str:
        return self.folded[offset : offset + size].partition("\n")[0]
