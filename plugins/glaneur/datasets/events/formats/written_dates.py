"""The sittings that the date cells of a row state, as stamps or in prose."""

import re
from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from functools import lru_cache

from glaneur.capture.content import Capture
from glaneur.datasets.events import hours
from glaneur.datasets.events.formats import moments
from glaneur.datasets.events.schedule import Sitting
from glaneur.datasets.events.schema_org import stated
from glaneur.datasets.importing import Conventions
from glaneur.errors import CaptureError
from glaneur.extract.dates import WrittenDate, find_dates
from glaneur.extract.page import Page
from glaneur.extract.reading import Context
from glaneur.extract.times import WrittenTime, find_times
from glaneur.extract.years import last_day

Span = tuple[date, date | None]

NUMERIC = re.compile(r"(?<![\d/.-])(\d\d?)([/-])(\d\d?)\2(?:\d\d){1,2}(?!\d)")
SERIAL = re.compile(r"[45]\d{4}(?:[.,]\d+)?")
"""A date that a spreadsheet saved as its count of days, from 2009 to 2064."""
SPREADSHEET_EPOCH = datetime.combine(date(1899, 12, 30), time(0))
SECONDS = re.compile(r"(?<=\d:\d\d):\d\d(?:\.\d+)?")
OFFSET = re.compile(r"(?<=[\dMm]) ?(?:(?:UTC|GMT|Z)(?P<a>[+-]\d\d?(?::?\d\d)?)?| (?P<b>[+-]\d{4}))$")


class Cell(Page):
    def __init__(self, words: str, context: Context, order: str | None) -> None:
        super().__init__(Capture(url="", body=SECONDS.sub("", words)), context)
        self._order = order

    def dates_in(self, text: str) -> list[WrittenDate]:
        found = find_dates(text, month_first=self._order == "mdy")
        if not self._order and found != find_dates(text, month_first=True):
            raise CaptureError(
                f"{text[:60]!r} may have its day or its month first. Pass --date-order dmy or mdy."
            )
        if self._order and order_shown(text) - {self._order}:
            raise CaptureError(f"{text[:60]!r} is not in the order of the other dates ({self._order}).")
        return found


def order_shown(words: str) -> set[str]:
    """Return the orders that the dates of a text can only be in."""
    pairs = [(int(first), int(second)) for first, _, second in NUMERIC.findall(words)]
    return {"dmy" if first > 12 else "mdy" for first, second in pairs if (first > 12) != (second > 12)}


def sittings(said: Mapping[str, str], zone: str | None, context: Context, how: Conventions) -> list[Sitting]:
    """`said` holds the row's `start`, and any of `start_time`, `end` and `end_time`."""
    quote = " ".join(said[name] for name in ("start", "start_time", "end", "end_time") if said.get(name))
    spans = _spans(said["start"], context.fetched_at, how)
    if not spans:
        raise CaptureError(f"{said['start'][:60]!r} is not a date. Write it as 2027-03-05, or in words.")
    closing = _clocks(said.get("end_time", ""))[:1]
    if said.get("end") and len(spans) == 1:
        ending = _spans(said["end"], context.fetched_at, how, after=spans[0][0])
        closing = closing or ([] if ending else _clocks(said["end"])[:1])
        if not ending and not closing:
            raise CaptureError(f"The end, {said['end'][:60]!r}, is neither a date nor a time.")
        spans = [(spans[0][0], ending[-1][0])] if ending else spans
    clocks = _clocks(said.get("start_time", ""))
    if not clocks and re.fullmatch(r"\d+[:h]\d+", said.get("start_time", "")):
        raise CaptureError(f"{said['start_time'][:60]!r} is not a time of day.")
    found = []
    for start, end in spans:
        if end and _day(end) < _day(start) - timedelta(days=isinstance(end, datetime)):
            raise CaptureError(f"It ends before it starts: {quote[:80]!r}.")
        ranged = end is not None and _day(end) > _day(start)
        timed = isinstance(start, datetime) and start.time() != time(0)
        chosen = [] if timed else clocks[:1] if ranged else clocks
        for clock in chosen or (None,):
            first = datetime.combine(_day(start), clock.at) if clock else start
            until = closing[0].at if closing else clock and clock.until
            last = _closed(first, end, until) if until else end
            made = moments.sitting(first, last, zone, quote, excluded=how.last_day == "excluded")
            if (
                "end_date" in made
                and said.get("start_time")
                and (not clock or clock.until or len(clocks) > 1)
            ):
                made["opening_hours"] = stated(said["start_time"])
            found.append(made)
    return found


@lru_cache(maxsize=4096)
def _spans(words: str, seen_at: datetime, how: Conventions, after: date | None = None) -> list[Span]:
    if stamp := moments.parse_stamp(words):
        return [(stamp, None)]
    if SERIAL.fullmatch(words):
        minutes = round(float(words.replace(",", ".")) * 24 * 60)
        moment = SPREADSHEET_EPOCH + timedelta(minutes=minutes)
        return [(moment if moment.time() != time(0) else moment.date(), None)]
    offset = OFFSET.search(words)
    cell = Cell(words[: offset.start()] if offset else words, Context(seen_at), how.date_order)
    spans: list[Span] = []
    for written in cell.dates:
        day = cell.day(written)
        if after and not written.year:
            options = (written.in_year(year) for year in (after.year, after.year + 1))
            day = next((one for one in options if one and one >= _day(after)), None)
        if day is None:
            continue
        times = hours.beside(cell, written) or hours.starts(cell, cell.times)[: len(cell.times) == 1]
        end = last_day(written, day)
        for one in times[:1] if end else hours.sittings_of(cell, times, timetable=False):
            start = datetime.combine(day, one.at, _zone(offset).tzinfo if offset else None)
            until = one.until or (times[-1].at if end and len(times) == 2 else None)
            spans.append((start, _closed(start, end, until) if until else end))
        spans += [] if times else [(day, end)]
    return spans


def _zone(offset: re.Match[str]) -> time:
    sign, hour, minute = re.findall(r"([+-])(\d\d?):?(\d\d)?$", offset["a"] or offset["b"] or "+0")[0]
    try:
        return time.fromisoformat(f"00:00{sign}{hour:0>2}:{minute:0>2}")
    except ValueError:
        raise CaptureError(f"{offset[0].strip()!r} is not an offset from UTC.") from None


@lru_cache(maxsize=4096)
def _clocks(words: str) -> list[WrittenTime]:
    if bare := re.fullmatch(r"([01]?\d|2[0-3])(?:[.,h]?([0-5]\d))?h?", words, re.I):
        return [WrittenTime(0, len(words), time(int(bare[1]), int(bare[2] or 0)))]
    words = SECONDS.sub("", words)
    found = find_times(words)
    # "15h et 20h30" is two sittings. In longer prose, later times are those of other days or of a break.
    listed = len(found) > 1 and re.fullmatch(
        r"(?:\W|et|and|und|ou|or|[aà])*", words[found[0].end : found[1].start], re.I
    )
    return found if listed else found[:1]


def _closed(start: date, end: date | None, until: time) -> datetime:
    last = datetime.combine(_day(end or start), until, getattr(start, "tzinfo", None))
    return last + timedelta(days=isinstance(start, datetime) and last < start)


def _day(moment: date) -> date:
    return moment.date() if isinstance(moment, datetime) else moment
