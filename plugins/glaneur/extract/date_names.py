"""The names of months and weekdays, from Babel's locale data."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache

from glaneur.capture.words import fold

ALWAYS_READ = ("fr", "en", "de")


@dataclass(frozen=True, eq=False)
class Calendar:
    months: Mapping[str, int]
    weekdays: Mapping[str, int]
    """Monday is 0."""


@cache
def calendar(language: str = "") -> Calendar:
    """Return the folded names in French, English, German and the page's own language."""
    from babel import Locale, localedata

    own = [language] if language.isalpha() and localedata.exists(language) else []
    months: dict[str, int] = {}
    weekdays: dict[str, int] = {}
    for locale in map(Locale, [*ALWAYS_READ, *own]):
        for names, known in ((locale.months, months), (locale.days, weekdays)):
            for context in ("format", "stand-alone"):
                for width in ("wide", "abbreviated"):
                    for number, name in names[context][width].items():
                        known[re.sub(r"^(?:de |d')|\.$", "", fold(name))] = number
    # People shorten names in more ways than locale data lists: "fév", "Thurs".
    for known in (months, weekdays):
        for size in (3, 4, 5):
            for name, number in list(known.items()):
                if {n for other, n in known.items() if other.startswith(name[:size])} == {number}:
                    known.setdefault(name[:size], number)
    return Calendar(months, weekdays)


def any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
