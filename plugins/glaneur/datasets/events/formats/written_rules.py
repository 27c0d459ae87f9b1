"""Applies the rules that a row's cells state, such as "tous les mardis", as a page's are applied."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from glaneur.capture.words import fold
from glaneur.datasets.events import open_days
from glaneur.datasets.events.formats.written_dates import Cell
from glaneur.datasets.events.recurring import Result, repeated
from glaneur.datasets.events.series import Sitting
from glaneur.datasets.importing import Conventions
from glaneur.extract.reading import Context
from glaneur.extract.vocabulary import any_word


def applied(said: Mapping[str, str], sittings: list[Sitting], context: Context, how: Conventions) -> Result:
    """Return a row's sittings once its rules are applied, and flags. `said` holds its cells by field."""
    hours = [said[name] for name in ("start_time", "opening_hours") if said[name]]
    # Hours that are already in OpenStreetMap's syntax are kept as they are.
    if not _may_repeat(said["start"], sittings) or any(map(open_days.is_valid, filter(_names_days, hours))):
        return sittings, []
    words = ", ".join(filter(None, (said["start"], said["end"], *hours)))
    if not re.search(r"[^\W\d]{2}", words):
        return sittings, []
    # The title tells an exhibition from a workshop. Its own dates and days are not the row's.
    cell = Cell(f"{_kind(said['title'])}\n{words}", context, how.date_order)
    found, flags = repeated(cell, sittings)
    return [{name: replace(one, source="structured") for name, one in made.items()} for made in found], flags


def _may_repeat(start: str, sittings: list[Sitting]) -> bool:
    """Return whether a row is anything but plain days, which most are, and which no rule changes."""
    if len(sittings) != 1:
        return not sittings
    return "end_date" in sittings[0] or bool(
        _words("recurrence.since", "recurrence.until").search(fold(start))
    )


def _names_days(hours: str) -> bool:
    return any(day in hours for day in open_days.WEEKDAYS)


def _kind(title: str) -> str:
    return " ".join(_words("habit.happening", "habit.exhibition").findall(fold(title)))


@cache
def _words(*names: str) -> re.Pattern[str]:
    return re.compile(any_word(*names))
