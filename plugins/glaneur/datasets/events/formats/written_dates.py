"""The sittings that the date cells of a row state, as stamps or in prose."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import lru_cache

from glaneur.capture.content import Capture
from glaneur.capture.words import fold
from glaneur.datasets.events import hours, notices
from glaneur.datasets.events.formats import moments
from glaneur.datasets.events.formats.written_times import SECONDS, clocks, weekdays
from glaneur.datasets.events.schedule import Sitting
from glaneur.datasets.events.schema_org import stated
from glaneur.datasets.importing import Conventions
from glaneur.errors import CaptureError
from glaneur.extract.dates import WrittenDate, find_dates
from glaneur.extract.page_text import PageText
from glaneur.extract.reading import Context
from glaneur.extract.years import last_day
from glaneur.messages import Message

Span = tuple[date, date | None]

NUMERIC = re.compile(r"(?<![\d/.-])(\d\d?)([/-])(\d\d?)\2(?:\d\d){1,2}(?!\d)")
SERIAL = re.compile(r"[45]\d{4}(?:[.,]\d+)?")
"""A date that a spreadsheet saved as its count of days, from 2009 to 2064."""
SPREADSHEET_EPOCH = datetime.combine(date(1899, 12, 30), time(0))
ALL_BUT = re.compile(r"\b(?:sauf|except|excepte|hormis|relache|ausser)\b")
ONLY_THE_END = re.compile(r"\W*(?:jusqu.au|until|till|through|bis(?: zum)?) $")
LONE_DAY = re.compile(r"\b(?P<word>[a-z]+)\.? (?P<day>\d\d?)(?:er)?(?=,? (?:a|de|et) \D*\d| \d\d?h)")
OFFSET = re.compile(r"(?<=[\dMm]) ?(?:(?:UTC|GMT|Z)(?P<a>[+-]\d\d?(?::?\d\d)?)?| (?P<b>[+-]\d{4}))$")


class Cell(PageText):
    def __init__(self, words: str, context: Context, order: str | None) -> None:
        super().__init__(Capture(url="", body=SECONDS.sub("", words)), context)
        self._order = order

    def dates_in(self, text: str) -> list[WrittenDate]:
        found = find_dates(text, month_first=self._order == "mdy")
        if not self._order and found != find_dates(text, month_first=True):
            raise CaptureError(
                Message(
                    "date_order_unknown",
                    "{given!r} may have its day or its month first. Pass --date-order dmy or mdy.",
                    given=text[:60],
                )
            )
        if self._order and order_shown(text) - {self._order}:
            raise CaptureError(
                Message(
                    "date_order_differs",
                    "{given!r} is not in the order of the other dates ({order}).",
                    given=text[:60],
                    order=self._order,
                )
            )
        # In "vendredi 5 à 20h et dimanche 7 mars à 17h", the month is given once.
        for lone in LONE_DAY.finditer(fold(text)):
            later = next((one for one in found if one.end > lone.start()), None)
            named = lone["word"] == "le" or weekdays(lone["word"])
            if named and later and later.start >= lone.end() and 0 < int(lone["day"]) < later.day:
                day = WrittenDate(*lone.span(), int(lone["day"]), later.month, later.year)
                found.insert(found.index(later), day)
        return found


def order_shown(words: str) -> set[str]:
    """Return the orders that the dates of a text can only be in."""
    pairs = [(int(first), int(second)) for first, _, second in NUMERIC.findall(words)]
    return {"dmy" if first > 12 else "mdy" for first, second in pairs if (first > 12) != (second > 12)}


def sittings(said: Mapping[str, str], zone: str | None, context: Context, how: Conventions) -> list[Sitting]:
    """Return the sittings of a row, which are none if its start holds no date.

    `said` holds the row's `start`, and any of `start_time`, `end` and `end_time`.
    """
    quote = " ".join(said[name] for name in ("start", "start_time", "end", "end_time") if said.get(name))
    spans = _spans(said["start"], context.fetched_at, how)
    closing, timetable = clocks(said.get("end_time", ""))[:1], said.get("start_time", "")
    if said.get("end") and len(spans) == 1:
        ending = _spans(said["end"], context.fetched_at, how, after=spans[0][0])
        closing = closing or ([] if ending else clocks(said["end"])[:1])
        if not ending and not closing:
            raise CaptureError(
                Message(
                    "unreadable_end",
                    "The end, {given!r}, is neither a date nor a time.",
                    given=said["end"][:60],
                )
            )
        spans = [(spans[0][0], ending[-1][0])] if ending else spans
    if not clocks(timetable) and re.fullmatch(r"\d+[:h]\d+", timetable):
        raise CaptureError(
            Message("not_a_time_of_day", "{given!r} is not a time of day.", given=timetable[:60])
        )
    found = []
    for start, end in spans:
        if end and _day(end) < _day(start) - timedelta(days=isinstance(end, datetime)):
            raise CaptureError(
                Message("end_before_start", "It ends before it starts: {given!r}.", given=quote[:80])
            )
        ranged = end is not None and _day(end) > _day(start)
        timed = isinstance(start, datetime) and start.time() != time(0)
        given = clocks(timetable, _day(start))
        opening = [replace(one, until=given[-1].until) for one in given[:1]]
        for clock in ([] if timed else opening if ranged else given) or (None,):
            first = datetime.combine(_day(start), clock.at) if clock else start
            until = closing[0].at if closing else clock and clock.until
            last = _closed(first, end, until) if until else end
            made = moments.sitting(first, last, zone, quote, excluded=how.last_day == "excluded")
            plain = clock and not clock.until and len(given) == 1 and not weekdays(fold(timetable))
            if "end_date" in made and timetable and not plain:
                made["opening_hours"] = stated(timetable)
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
    for written in cell.dates if after else _holding(cell):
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


def _holding(cell: Cell) -> list[WrittenDate]:
    """Return a cell's dates, less those that it rules out or that it has been moved from."""
    if cell.dates and ONLY_THE_END.fullmatch(cell.before(cell.dates[0].start)):
        raise CaptureError(
            Message(
                "only_last_day",
                "{given!r} gives only the last day. Write the first too.",
                given=cell.text[:60],
            )
        )
    moved = [one.start for one in cell.dates if notices.announces_new_day(cell.before(one.start))]
    dates = [one for one in cell.dates if one.start >= max(moved, default=0)]
    return [one for one in dates if one.until or not ALL_BUT.search(cell.folded[: one.start])]


def _zone(offset: re.Match[str]) -> time:
    sign, hour, minute = re.findall(r"([+-])(\d\d?):?(\d\d)?$", offset["a"] or offset["b"] or "+0")[0]
    try:
        return time.fromisoformat(f"00:00{sign}{hour:0>2}:{minute:0>2}")
    except ValueError:
        raise CaptureError(
            Message("not_an_offset", "{given!r} is not an offset from UTC.", given=offset[0].strip())
        ) from None


def _closed(start: date, end: date | None, until: time) -> datetime:
    last = datetime.combine(_day(end or start), until, getattr(start, "tzinfo", None))
    return last + timedelta(days=isinstance(start, datetime) and last < start)


def _day(moment: date) -> date:
    return moment.date() if isinstance(moment, datetime) else moment
