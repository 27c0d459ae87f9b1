"""The times that a cell of a row states, and the days of the week that they are for."""

import re
from datetime import UTC, date, datetime, time
from functools import cache, lru_cache
from itertools import pairwise, takewhile

from glaneur.capture.content import Capture
from glaneur.datasets.events import hours
from glaneur.extract.date_names import any_of, calendar
from glaneur.extract.page_text import PageText
from glaneur.extract.reading import Context
from glaneur.extract.times import WrittenTime

SECONDS = re.compile(r"(?<=\d:\d\d):\d\d(?:\.\d+)?")
BARE = re.compile(r"([01]?\d|2[0-3])(?:[.,h]?([0-5]\d))?h?", re.I)
AND = re.compile(r"(?:\W|uhr|et|and|und|ou|or|puis|a)*")
SHARE_OF_A_DAY = re.compile(r"0[.,]\d+")
"""A time that a spreadsheet saved as a number."""
NO_YEAR_NEEDED = Context(datetime.fromtimestamp(0, UTC))


@lru_cache(maxsize=4096)
def clocks(words: str, day: date | None = None) -> list[WrittenTime]:
    """Return the starts that a cell gives. With `day`, leave out those of other days of the week."""
    if SHARE_OF_A_DAY.fullmatch(words):
        minutes = round(float(words.replace(",", ".")) * 24 * 60) % (24 * 60)
        return [WrittenTime(0, len(words), time(*divmod(minutes, 60)))]
    if bare := BARE.fullmatch("12" if words.lower() == "midi" else words):
        return [WrittenTime(0, len(words), time(int(bare[1]), int(bare[2] or 0)))]
    cell = PageText(Capture(url="", body=SECONDS.sub("", words)), NO_YEAR_NEEDED)
    found = (len(cell.times) > 1 and hours.starts(cell, cell.times)) or list(cell.times)
    if day and len(found) > 1:
        labels = _labels(cell.folded, found)
        own = [one for one, label in zip(found, labels, strict=True) if day.weekday() in label]
        found = own or [one for one, label in zip(found, labels, strict=True) if not label] or found
    # "15h et 20h30" is two sittings. In longer prose, later times are those of other days or of a break.
    listed = takewhile(lambda two: AND.fullmatch(cell.folded, two[0].end, two[1].start), pairwise(found))
    return [*found[:1], *(later for _, later in listed)]


def weekdays(folded: str) -> set[int]:
    """Return the days that "les mardis et jeudis" or "du mardi au samedi" names. Monday is 0."""
    names, days = calendar().weekdays, set[int]()
    for first, last in _weekday_runs().findall(folded):
        days |= {(names[first] + n) % 7 for n in range((names[last or first] - names[first]) % 7 + 1)}
    return days


@cache
def _weekday_runs() -> re.Pattern[str]:
    # Two letters are German for a day, and too many other words.
    name = rf"\b({any_of(one for one in calendar().weekdays if len(one) > 2)})s?\b\.?"
    return re.compile(rf"{name}(?: ?(?:-|au|to|bis) ?{name})?")


def _labels(folded: str, times: list[WrittenTime]) -> list[set[int]]:
    """Return the weekdays that go with each time.

    Days are named before their times ("dim. 17h"), or else all after them ("17h le dimanche").
    """
    edges = [0, *(edge for one in times for edge in (one.start, one.end)), len(folded)]
    gaps = [folded[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    trailing = bool(weekdays(gaps[-1])) and not weekdays(gaps[0])
    labels: list[set[int]] = []
    for gap in gaps[:0:-1] if trailing else gaps[:-1]:
        shared = labels and AND.fullmatch(gap) and not (trailing and "," in gap)
        labels.append(labels[-1] if shared else weekdays(gap))
    return labels[::-1] if trailing else labels
