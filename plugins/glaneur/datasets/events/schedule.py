"""The sittings that a page's own date makes, with the dates listed beside it."""

import re
from dataclasses import replace
from datetime import date, timedelta

from glaneur.datasets.events import hours, notices
from glaneur.datasets.events.own_date import LEAD, score, stands_alone
from glaneur.extract.dates import WrittenDate
from glaneur.extract.page_text import PageText, between
from glaneur.extract.quotes import Stated
from glaneur.extract.times import WrittenTime
from glaneur.extract.years import last_day

Sitting = dict[str, Stated]


def sittings(page: PageText, chosen: WrittenDate) -> list[Sitting]:
    """Return the sittings of the chosen date, and of the dates that are listed with it."""
    same_day = [one for one in page.dates if page.day(one) == page.day(chosen) and not page.is_stamp(one)][
        :20
    ]
    fullest = next((one for one in [chosen, *same_day] if hours.beside(page, one)), chosen)
    fullest = replace(fullest, until=fullest.until or chosen.until)
    series = _series(page, fullest)
    if ending := _ending(page, series):
        series = [replace(series[0], end=ending.end, until=ending)]
    found: list[Sitting] = []
    for written in series:
        times = hours.beside(page, written)
        if len(series) == 1 and all(hours.is_doors(page, one) for one in times):
            times = [
                one for one in hours.elsewhere(page, written) if not (times and hours.is_doors(page, one))
            ] or times
        listed = hours.sittings_of(page, times, timetable=len(series) > 1) if not written.until else times[:1]
        if days := _days(page, written):
            found += [days | timing(page.text, one) | notices.beside(page, one) for one in listed] or [days]
    return _as_range(found)


def timing(text: str, written: WrittenTime) -> Sitting:
    quote = text[written.start : written.end]
    ends = {"end_time": Stated(f"{written.until:%H:%M}", quote)} if written.until else {}
    return {"start_time": Stated(f"{written.at:%H:%M}", quote), **ends}


def _days(page: PageText, written: WrittenDate) -> Sitting:
    quote, first = page.text[written.start : written.end], page.day(written)
    if not first:
        return {}
    last = last_day(written, first)
    return {"start_date": Stated(first.isoformat(), quote)} | (
        {"end_date": Stated(last.isoformat(), quote)} if last else {}
    )


def _series(page: PageText, chosen: WrittenDate) -> list[WrittenDate]:
    """Return the run of dates around the chosen one that nothing but times and a few labels part."""
    if chosen.until or chosen not in page.dates or notices.rescheduled(page):
        return [chosen]
    dates = page.dates
    first = last = dates.index(chosen)
    while first > 0 and _listed_together(page, dates[first - 1], dates[first]):
        first -= 1
    while last + 1 < len(dates) and _listed_together(page, dates[last], dates[last + 1]):
        last += 1
    return dates[first : last + 1]


def _ending(page: PageText, series: list[WrittenDate]) -> WrittenDate | None:
    """Return the last day of a range that is laid out in two boxes, with no word to join them."""
    first = series[0]
    for last in (
        between(page.dates, first.end, first.end + 60)[:1] if len(series) <= 2 and not first.until else ()
    ):
        stacked = (
            page.text[first.end : last.start] == "\n" and first.weekday is None and stands_alone(page, last)
        )
        stacked = stacked and not between(page.dates, last.end, last.end + 2)
        labelled = re.search(rf"\b(?:end(?: date)?|fin|ende|until|bis){LEAD}", page.before(last.start))
        if (
            (stacked or labelled)
            and not notices.rescheduled(page)
            and (page.day(last) or date.min) > (page.day(first) or date.max)
        ):
            return last
    return None


def _listed_together(page: PageText, first: WrittenDate, second: WrittenDate) -> bool:
    if any(one.until or not score(page, one) for one in (first, second)):
        return False
    gap = page.folded[first.end : second.start]
    if re.fullmatch(r"[ ,]*(?:et|and|und|&)?[ ,]*(?:le )?", gap):
        return True
    if not all(hours.beside(page, one) for one in (first, second)):
        return False
    if len(gap) < 40 and "\n" not in gap:
        return True
    # Between two sittings come times and small labels. Between two events comes another title.
    words = [line for line in gap.split("\n")[1:] if not re.search(r"\d[:h]|\d ?(?:uhr|[ap]m)", line)]
    new = [line for line in words if len(line) > 14 and page.repeats[line] < 2]
    return stands_alone(page, first) and stands_alone(page, second) and not new and gap.count("\n") < 12


def _as_range(found: list[Sitting]) -> list[Sitting]:
    """Join consecutive days with no time, as in "10 et 11 octobre", into one event."""
    days = [date.fromisoformat(one["start_date"].value) for one in found]
    consecutive = len(days) > 1 and days == [days[0] + timedelta(days=n) for n in range(len(days))]
    if consecutive and not any("start_time" in one for one in found):
        return [found[0] | {"end_date": found[-1]["start_date"]}]
    return found
