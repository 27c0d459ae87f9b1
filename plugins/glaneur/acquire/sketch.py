"""What a page is known by under another address: its text, its name, and the end of its address."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

from rapidfuzz.fuzz import ratio

from glaneur.acquire.recognition import digest
from glaneur.acquire.symptoms import symptom
from glaneur.capture.words import fold

ADDRESS = re.compile(r"(?:https?://|(?<=\")/)[^\s\"]*")
DAY = re.compile(r"(?<!\d)(20\d\d)[-/_]?(0[1-9]|1[0-2])[-/_]?([0-3]\d)(?!\d)")
SHORTEST_DESCRIPTION = 150
SAME_SPELLING = 90


@dataclass(frozen=True)
class Sketch:
    text: str
    """The hash of all that it says, without its addresses. Empty if it says nothing."""
    name: tuple[str, ...] = ()
    headings: frozenset[str] = frozenset()
    """The words of its heading and of its title."""
    description: str = ""
    """The hash of what stands under its heading, if that is long enough to be its own."""
    is_hidden: bool = False
    """It is a block page or an empty shell, and so does not say what stands at its address."""

    @classmethod
    def of(cls, capture: Mapping[str, Any], name: str | None = None) -> Self:
        """Sketch a capture. `name` is the title that was read from it, if it has been read."""
        heading, title = capture.get("heading", ""), capture.get("title", "")
        body = capture.get("body") or capture.get("text", "")
        poster = urlsplit(capture.get("poster", "")).path.rpartition("/")[2]
        said = [heading, body, poster, capture.get("structured") or []]
        text = digest(ADDRESS.sub("", json.dumps(said, sort_keys=True))) if any(said) else ""
        rest = body.replace(heading, "")
        headings = frozenset(_words(f"{heading} {title}"))
        # A title that was read from the body is not to be looked for in another page's heading.
        own = _words(name) if name and headings.issuperset(_words(name)) else _words(heading or title)
        description = digest(rest) if len(rest) >= SHORTEST_DESCRIPTION else ""
        is_shell = len(body) < SHORTEST_DESCRIPTION and not _figures(body) and not poster
        is_hidden = not capture.get("structured") and (is_shell or symptom(title, body) == "blocked")
        return cls(text, own, headings, description, is_hidden)

    def is_about_the_same(self, page: "Sketch") -> bool:
        """Return whether a page may be this one, as it has since been edited."""
        if self.text == page.text or (self.description and self.description == page.description):
            return True
        if not (self.name and page.name):
            return False
        if page.headings.issuperset(self.name) or set(page.name) <= set(self.name):
            return True
        old, new = " ".join(self.name), " ".join(page.name)
        return _figures(old) == _figures(new) and ratio(old, new) >= SAME_SPELLING


def tail(url: str) -> str:
    """Return what a move to another host or folder leaves of an address: its last name and its figures."""
    parts = urlsplit(url)
    names = [segment.partition(".")[0] for segment in f"{parts.path}/{parts.fragment}".split("/")]
    last = next((name for name in reversed(names) if name not in ("", "index")), "")
    values = [value for _, value in parse_qsl(parts.query)]
    return " ".join((last, *re.findall(r"(?<!/v)\d+", parts.path), *values))


def names_another_day(old: str, new: str, today: date) -> bool:
    """Return whether only the new address names a day to come, which then tells two sittings apart."""
    return any("-".join(day) > today.isoformat() for day in {*DAY.findall(new)} - {*DAY.findall(old)})


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", fold(text)))


def _figures(text: str) -> list[str]:
    return re.findall(r"\d+", text)
