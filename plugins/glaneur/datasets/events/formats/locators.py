"""A row's locator: its line, and what its cells leave out that other rows or earlier files tell.

"12@2027-03-13?venue=Halles" is line 12, read as on that day, with that venue.
"""

from collections.abc import Mapping
from datetime import date
from urllib.parse import parse_qsl, urlencode


def seen_on(locator: str, day: date) -> str:
    return f"{parse(locator)[0]}@{day}"


def with_values(locator: str, values: Mapping[str, str]) -> str:
    return f"{locator}?{urlencode(values)}"


def parse(locator: str) -> tuple[int, dict[str, str]]:
    """Return the line, and the values by field. The day is under `seen_on`."""
    start, _, query = locator.partition("?")
    line, _, day = start.partition("@")
    return int(line), dict(parse_qsl(query)) | ({"seen_on": day} if day else {})
