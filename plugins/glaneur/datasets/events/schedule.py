"""Makes the sittings of a date, and of the dates that are listed with it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, time, timedelta

from glaneur.datasets.events import hours, notices
from glaneur.datasets.events.context_words import leading
from glaneur.datasets.events.own_date import RULED_OUT, score, stands_alone
from glaneur.extract.dates import WrittenDate
from glaneur.extract.lines import between
from glaneur.extract.page_text import PageText
from glaneur.extract.passage import Passage
from glaneur.extract.quotes import Stated
from glaneur.extract.times import WrittenTime
from glaneur.extract.years import last_day

Sitting = dict[str, Stated]
DAWN = time(6)


def series(passage: Passage, chosen: WrittenDate) -> list[WrittenDate]:
    """Return the chosen day where it is given most fully, with the run of dates around it."""
    page = passage.page
    same_day = [one for one in passage.dates if hours.is_same_day(one, chosen) and not page.is_stamp(one)]
    mentions = [chosen, *(one for one in same_day[:20] if page.day(one) == page.day(chosen))]
    fullest = next((one for one in mentions if hours.beside(page, one)), chosen)
    dates = list(passage.dates)
    if chosen.until or fullest.until or fullest not in dates or notices.rescheduled(page):
        return [replace(fullest, until=fullest.until or chosen.until)]
    first = last = dates.index(fullest)
    while first > 0 and _listed_together(passage, dates[first - 1], dates[first]):
        first -= 1
    while last + 1 < len(dates) and _listed_together(passage, dates[last], dates[last + 1]):
        last += 1
    ending = _ending(page, dates[first]) if last - first < 2 else None
    return [replace(dates[first], end=ending.end, until=ending)] if ending else dates[first : last + 1]


def sittings(passage: Passage, written: WrittenDate, times: Sequence[WrittenTime]) -> list[Sitting]:
    page = passage.page
    quote, first = page.text[written.start : written.end], page.day(written)
    if not first:
        return []
    last = last_day(written, first)
    days = {"start_date": Stated(str(first), quote)} | (
        {"end_date": Stated(str(last), quote)} if last else {}
    )
    if page.is_last_day(written):
        days = {"start_date": page.running_since(first, passage.heading), "end_date": days["start_date"]}
    elif last and (last - first).days == 1 and leading("day.nights").search(page.before(written.start)):
        days = {"start_date": days["end_date" if times and times[0].at < DAWN else "start_date"]}
    listed = times[:1] if "end_date" in days else times

    def on_its_day(one: WrittenTime) -> Sitting:
        is_after_midnight = one.at < DAWN <= listed[0].at and one.start > listed[0].start
        return {"start_date": Stated(str(first + timedelta(days=1)), quote)} if is_after_midnight else days

    return [on_its_day(one) | timing(page.text, one) | notices.beside(page, one) for one in listed] or [days]


def timing(text: str, written: WrittenTime) -> Sitting:
    quote = text[written.start : written.end]
    ends = {"end_time": Stated(f"{written.until:%H:%M}", quote)} if written.until else {}
    return {"start_time": Stated(f"{written.at:%H:%M}", quote), **ends}


def _ending(page: PageText, first: WrittenDate) -> WrittenDate | None:
    """Return the last day of a range that is laid out in two boxes, with no word to join them."""
    for last in between(page.dates, first.end, first.end + 60)[:1]:
        stacked = page.text[first.end : last.start] == "\n" and first.weekday is None
        stacked = stacked and stands_alone(page, last) and not between(page.dates, last.end, last.end + 2)
        labelled = leading("day.ends").search(page.before(last.start))
        if (stacked or labelled) and (page.day(last) or date.min) > (page.day(first) or date.max):
            return last
    return None


def _listed_together(passage: Passage, first: WrittenDate, second: WrittenDate) -> bool:
    page = passage.page
    if any(one.until or page.is_last_day(one) or score(passage, one) <= RULED_OUT for one in (first, second)):
        return False
    if hours.are_joined(page, first.end, second.start):
        return True
    if not all(hours.beside(page, one) for one in (first, second)):
        return False
    gap = page.folded[first.end : second.start]
    if len(gap) < 40 and "\n" not in gap:
        return True
    # Between two sittings come times and small labels. Between two events comes another title.
    words = [line for line in gap.split("\n")[1:] if not re.search(r"\d[:h]|\d ?(?:uhr|[ap]m)", line)]
    new = [line for line in words if len(line) > 14 and page.repeats[line] < 2]
    return stands_alone(page, first) and stands_alone(page, second) and not new and gap.count("\n") < 12


def as_range(found: list[Sitting]) -> list[Sitting]:
    """Join consecutive days with no time, as in "10 et 11 octobre", into one event."""
    days = [date.fromisoformat(one["start_date"].value) for one in found]
    consecutive = len(days) > 1 and days == [days[0] + timedelta(days=n) for n in range(len(days))]
    if consecutive and not any("start_time" in one or "end_date" in one for one in found):
        return [found[0] | {"end_date": found[-1]["start_date"]}]
    return found
