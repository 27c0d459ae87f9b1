"""Finds, among the dates and times that code proposes, those that a model quotes."""

import re
from dataclasses import dataclass, field, replace
from datetime import time

from glaneur.capture.words import fold, locate
from glaneur.datasets.events import hours
from glaneur.datasets.events.context_words import pattern
from glaneur.datasets.events.entries import Entry
from glaneur.datasets.events.own_date import score
from glaneur.extract.bare_days import day_around
from glaneur.extract.date_names import calendar
from glaneur.extract.dates import WrittenDate
from glaneur.extract.passage import Passage
from glaneur.extract.times import WrittenTime

FEW, MOST_TIMES = 10, 300
LOOSE_CLOCK = re.compile(r"(?:a )?(0?[6-9]|1\d|2[0-3])[\s.,:h]{1,3}([0-5][05])(?: ?h)?")


@dataclass
class Quoted:
    days: dict[WrittenDate, list[str]] = field(default_factory=dict)
    """Each quoted date where it stands in the page, with the quotes of its times."""
    unfound: list[tuple[str, str | None]] = field(default_factory=list)
    """The quotes of a date that code does not find in the page's own content, each with its time."""


def quoted_days(passage: Passage, entry: Entry) -> Quoted:
    found, scopes = Quoted(), [(one, _by_day(one)) for one in (passage, passage.onwards)]
    for sitting in entry.sittings:
        # The days that a rule leaves out are no sittings.
        exception = pattern("recurrence.but").search(fold(words := sitting["date"] or ""))
        words, hour = words[: exception.start()] if exception else words, sitting["time"]
        quoted, days = passage.page.dates_in(words), []
        for scope, by_day in scopes:
            matches = (_in_page(scope, by_day, one, len(entry.sittings) > 1) for one in quoted)
            if days := list(filter(None, matches)) or _in_its_place(scope, words, found):
                break
        for day in days:
            # Some models leave the time in the quote of the date.
            said = hour or (words if passage.page.excerpt(words).times else None)
            found.days.setdefault(day, []).extend([said] if said else [])
        found.unfound += [(words, hour)] if quoted and not days else []
    return found


def _in_its_place(passage: Passage, words: str, found: Quoted) -> list[WrittenDate]:
    """Read a day with no month, such as "Mar 12", which only its place makes a Tuesday and not March."""
    page = passage.page
    for start, end in passage.spans(words):
        if days := [
            one for one in passage.dates if one.start < end and start < one.end and one not in found.days
        ]:
            return days
    bare = re.match(r"([a-z]+)\.? (\d\d?)(?:er)?\b", fold(words))
    weekday = calendar(page.capture.language).weekdays.get(bare[1]) if bare else None
    if not bare or weekday is None or not (span := next(passage.spans(bare[0]), None)):
        return []
    unplaced = WrittenDate(*span, int(bare[2]), 0, weekday=weekday, is_bare=True)
    periods = (
        replace(one, year=day.year) for one in page.dates[:FEW] if one.until and (day := page.day(one))
    )
    return list(filter(None, (day_around(unplaced, one) for one in periods)))[:1]


def _by_day(passage: Passage) -> dict[tuple[int, int], list[WrittenDate]]:
    days: dict[tuple[int, int], list[WrittenDate]] = {}
    for one in passage.dates:
        for end in filter(None, (one, one.until)):
            days.setdefault((end.day, end.month), []).append(end)
    return days


def _in_page(
    passage: Passage, by_day: dict[tuple[int, int], list[WrittenDate]], quoted: WrittenDate, one_of_many: bool
) -> WrittenDate | None:
    """Return the page's best mention of a day. The year is never the model's, since it may invent one."""

    def fit(one: WrittenDate) -> tuple[bool, bool, float]:
        same_year = None in (quoted.year, one.year) or quoted.year == one.year
        return same_year, bool(one.until) == bool(quoted.until) or not one_of_many, score(passage, one)

    mentions = by_day.get((quoted.day, quoted.month), [])[:20]
    if not (best := max(mentions, key=fit, default=None)):
        return None
    if quoted.until and not best.until:
        ranged = next((one for one in mentions if one.until), None)
        last = next(iter(by_day.get((quoted.until.day, quoted.until.month), [])), None)
        return ranged or replace(best, until=last)
    return replace(best, until=None) if one_of_many and not quoted.until else best


def quoted_times(
    passage: Passage, written: WrittenDate, quotes: list[str], is_sure: bool
) -> list[WrittenTime]:
    """Return the page's times that the quotes mean, each at its nearest mention after the date."""
    page, found = passage.page, []
    for quote in quotes:
        excerpt = page.excerpt(quote)
        clocks: list[time | None] = [one.at for one in hours.starts(excerpt, excerpt.times) or excerpt.times]
        for clock in clocks or [None]:
            same = [one for one in passage.times if one.at == clock]
            # "6:00" quoted from "6:00-9:00 PM" means what it means in the page.
            same = same or [
                one
                for one in passage.times
                if locate(quote, page.text[one.start : one.end]) and quote[0].isdigit()
            ]
            same = same or [one for one in page.times[:MOST_TIMES] if one.at == clock]
            same = same or (_unparsed(passage, quote) if is_sure else [])
            found += sorted(
                same, key=lambda one: (one.start < written.start, abs(one.start - written.start))
            )[:1]
    return list({one.at: one for one in reversed(found)}.values())[::-1]


def _unparsed(passage: Passage, quote: str) -> list[WrittenTime]:
    """Read a time that only the model's word makes one, such as "18.30" or figures set in separate boxes."""
    clock = LOOSE_CLOCK.fullmatch(fold(quote).strip())
    span = next(passage.spans(quote), None) if clock else None
    if not clock or not span or passage.page.folded[span[1] : span[1] + 2].strip() in ("€", "$", "£"):
        return []
    is_in_a_date = any(one.start <= span[0] and span[1] <= one.end for one in passage.dates)
    return [] if is_in_a_date else [WrittenTime(*span, time(int(clock[1]), int(clock[2])))]
