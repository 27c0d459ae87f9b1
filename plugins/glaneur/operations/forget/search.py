"""Finds any of many quotes in a text, in a time that does not grow with their number."""

import re
from collections.abc import Iterable

GONE = "[forgotten]"
OPENING = 60
START = re.compile(r"(?<!\w)\S")
GOES_ON = re.compile(r"[\w/%=-]|[.?&]\w")


class Quotes:
    """An address must stand whole. A long sentence is known by its opening, since it may have been cut."""

    def __init__(self, quotes: Iterable[str]) -> None:
        self.is_whole = {
            (one if "://" in one else one[:OPENING]): "://" in one or len(one) <= OPENING
            for one in quotes
            if one
        }
        self._lengths = sorted(set(map(len, self.is_whole)))
        self._initials = {one[0] for one in self.is_whole}

    def first_in(self, text: str) -> int | None:
        for start in START.finditer(text):
            for length in self._lengths if start[0] in self._initials else ():
                at = start.start()
                whole = self.is_whole.get(text[at : at + length])
                if whole is not None and not (whole and GOES_ON.match(text, at + length)):
                    return at
        return None

    def stand_in(self, text: str) -> bool:
        return self.first_in(text) is not None

    def cut(self, line: str) -> str:
        """Cut a line at its first quote. What follows is about it, and goes too."""
        at = self.first_in(line)
        return line if at is None else line[:at] + GONE

    def blank(self, line: str) -> str:
        return GONE if self.stand_in(line) else line
