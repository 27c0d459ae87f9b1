"""Finds, among the dates and times that code proposes, those that a model quotes."""

from dataclasses import dataclass, field, replace
from itertools import islice

from glaneur.capture.words import locate
from glaneur.datasets.events import hours
from glaneur.datasets.events.entries import Entry
from glaneur.datasets.events.own_date import score
from glaneur.extract.dates import WrittenDate
from glaneur.extract.passage import Passage
from glaneur.extract.times import WrittenTime


@dataclass
class Quoted:
    days: dict[WrittenDate, list[str]] = field(default_factory=dict)
    """Each quoted date where it stands in the page, with the quotes of its times."""
    unfound: list[tuple[str, str | None]] = field(default_factory=list)
    """The quotes of a date that code does not find in the page's own content, each with its time."""


def quoted_days(passage: Passage, entry: Entry) -> Quoted:
    found, by_day = Quoted(), _by_day(passage)
    for sitting in entry.sittings:
        words, time = sitting["date"] or "", sitting["time"]
        quoted = passage.page.dates_in(words)
        matches = (_in_page(passage, by_day, one, len(entry.sittings) > 1) for one in quoted)
        # A model may copy "Mar 12" as it stands, which only its place makes a Tuesday and not March.
        days = list(filter(None, matches)) or [
            one
            for start, end in islice(passage.spans(words), 1)
            for one in passage.dates
            if one.start < end and start < one.end
        ]
        for day in days:
            # Some models leave the time in the quote of the date.
            said = time or (words if passage.page.excerpt(words).times else None)
            found.days.setdefault(day, []).extend([said] if said else [])
        found.unfound += [(words, time)] if quoted and not days else []
    return found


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


def quoted_times(passage: Passage, written: WrittenDate, quotes: list[str]) -> list[WrittenTime]:
    """Return the page's times that the quotes mean, each at its nearest mention after the date."""
    page, found = passage.page, []
    for quote in quotes:
        excerpt = page.excerpt(quote)
        for quoted in hours.starts(excerpt, excerpt.times) or excerpt.times or [None]:
            same = [one for one in passage.times if quoted and one.at == quoted.at]
            # "6:00" quoted from "6:00-9:00 PM" means what it means in the page.
            same = same or [
                one
                for one in passage.times
                if locate(quote, page.text[one.start : one.end]) and quote[0].isdigit()
            ]
            found += sorted(
                same, key=lambda one: (one.start < written.start, abs(one.start - written.start))
            )[:1]
    return list({one.at: one for one in reversed(found)}.values())[::-1]
