"""Applies a page's written rules to the sittings that were read from it.

A wrong series is far worse than none, so a rule that is not clearly the event's own changes nothing.
"""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache

from glaneur.capture.occurrences import AHEAD
from glaneur.datasets.events import open_days
from glaneur.datasets.events.own_rules import Subject
from glaneur.datasets.events.schedule import timing
from glaneur.datasets.events.series import TIMING, Sitting, series, without
from glaneur.datasets.events.timetable import Timetable
from glaneur.extract.dates import WrittenDate
from glaneur.extract.page_text import PageText, between
from glaneur.extract.quotes import Stated
from glaneur.extract.reading import flag
from glaneur.extract.recurrence import Rule, find_rules
from glaneur.extract.vocabulary import any_word
from glaneur.extract.years import last_day
from glaneur.language import _

Result = tuple[list[Sitting], list[str]]

WEEK = timedelta(days=7)
MOST_DAYS_OF_A_SERIES = 3


def repeated(page: PageText, sittings: list[Sitting], rows: range | None = None) -> Result:
    """Return an event's sittings once its rules are applied, and flags. `rows` are the event's lines."""
    rows = (
        range(len(page.lines)) if rows is None else range(max(rows.start, 0), min(rows.stop, len(page.lines)))
    )
    if not (rules := find_rules(page, rows) if rows else []):
        return sittings, []
    days = {_day(one, name) for one in sittings for name in ("start_date", "end_date")} - {None}
    dates = between(page.dates, page.offset(rows.start), page.offset(rows.stop))
    written = [one for one in dates if _is_among(one, days) or (one.until and _is_among(one.until, days))]
    subject = Subject(page, rows, {page.row(one.start) for one in written} or ({rows.start} if days else ()))
    verdicts = [(rule, subject.owns(rule)) for rule in rules]
    own = [rule for rule, verdict in verdicts if verdict == "yes"]
    # Beside other dates, as on a listing, a rule is not clearly the page's own.
    named = {one for rule in own for one in rule.dates + rule.closed_dates}
    if not sittings and any(one not in named and not page.is_stamp(one) for one in dates):
        return [], []
    listed = _listed(sittings, written)
    if len(listed) > 1 or len(sittings) > 1:
        return _timed_by_weekday(page, listed, written, own) or sittings, []
    table = Timetable(page, [rule for rule in own if not any(slot.day for slot in rule.slots)])
    base = sittings[0] if sittings else {}
    if (limits := _limits(page, base, written, table)) is None:
        return sittings, []
    first, last = limits
    found, flags = _applied(page, base, table, subject, first, last) if table.rules else ([], [])
    is_long = not (first and last) or last - first >= 2 * WEEK
    in_doubt = any(verdict == "maybe" and _is_a_habit(rule) for rule, verdict in verdicts)
    if in_doubt and is_long and not flags and (found or (sittings and not subject.is_exhibition)):
        flags = [flag("opening_hours", _("the page names days of the week that may be this event's"))]
    return found or sittings, flags


def _day(sitting: Sitting, name: str) -> date | None:
    return date.fromisoformat(sitting[name].value) if name in sitting and sitting[name].value else None


def _is_among(written: WrittenDate, days: set[date | None]) -> bool:
    years = {day.year for day in days if day}
    return any(written.in_year(year) in days for year in years)


def _is_a_habit(rule: Rule) -> bool:
    return bool(rule.slots) and ("habit" in rule.marks or any(slot.times for slot in rule.slots))


def _listed(sittings: list[Sitting], written: list[WrittenDate]) -> dict[date, Sitting]:
    """Return the sittings by day, if the page lists several. Two in a row may have been read as a range."""
    if len(sittings) == 1:
        first, last = (_day(sittings[0], name) for name in ("start_date", "end_date"))
        if not first or not last or last - first >= WEEK or any(one.until for one in written):
            return {}
        days = [first + timedelta(days=step) for step in range((last - first).days + 1)]
        quote, source = sittings[0]["start_date"].quote, sittings[0]["start_date"].source
        is_listed = all(any(_is_among(one, {day}) for one in written) for day in days)
        return {
            day: sittings[0] | {"start_date": Stated(str(day), quote, source)} for day in days if is_listed
        }
    if any("end_date" in one for one in sittings):
        return {}
    return {day: one for one in sittings if (day := _day(one, "start_date"))}


def _timed_by_weekday(
    page: PageText, listed: dict[date, Sitting], written: list[WrittenDate], rules: list[Rule]
) -> list[Sitting]:
    """Give each listed day the hours of its weekday: "Samedi de 14h à 19h, dimanche de 10h à 18h"."""
    weekdays, numbers = {day.weekday() for day in listed}, {None, *(day.day for day in listed)}
    table = Timetable(page, [rule for rule in rules if any(slot.times for slot in rule.slots)])
    named = {weekday for (weekday, _nth), slot in table.by_day.items() if slot.times and slot.day in numbers}
    has_own_time = any(
        page.row(clock.start) == page.row(one.end)
        and not re.search(r"[a-z]{4}", page.folded[one.end : clock.start])
        for one in written
        if not one.is_bare
        for clock in between(page.times, one.end, one.end + 12)
    )
    if len(weekdays) < 2 or named != weekdays or has_own_time or "unclear" in table.marks:
        return []
    times = {weekday: slot.times for (weekday, _nth), slot in table.by_day.items()}
    return [
        without(one, TIMING[1:]) | timing(page.text, clock)
        for day, one in sorted(listed.items())
        for clock in times[day.weekday()]
    ]


def _limits(
    page: PageText, base: Sitting, written: list[WrittenDate], table: Timetable
) -> tuple[date | None, date | None] | None:
    """Return the first and last day of a rule, or None if the event has one date and no more."""
    first, last = _day(base, "start_date"), _day(base, "end_date")
    if first and last and last > first:
        return first, last
    if first and not any(_follows(page, one, "since") for one in written):
        is_no_sitting = all(one in table.closed_dates or _follows(page, one, "until") for one in written)
        if not written or not is_no_sitting:
            return None
        first = None
    for one in [*written, *table.dates]:
        if one in table.closed_dates or not (day := page.day(one)):
            continue
        if one.until:
            first, last = first or day, last or last_day(one, day)
        elif _follows(page, one, "until"):
            last = last or day
        elif _follows(page, one, "since"):
            first = first or day
        elif not base:
            return None
    return first, last


@cache
def _leading(name: str) -> re.Pattern[str]:
    return re.compile(
        rf"{any_word(f'recurrence.{name}')}(?:\W{{1,3}}{any_word('recurrence.filler')}){{0,3}}\W*$"
    )


def _follows(page: PageText, written: WrittenDate, name: str) -> bool:
    return bool(_leading(name).search(page.before(written.start, 40)))


def _applied(
    page: PageText, base: Sitting, table: Timetable, subject: Subject, first: date | None, last: date | None
) -> Result:
    is_range = bool(last and _day(base, "end_date"))
    is_habit, slots = "habit" in table.marks, table.slots
    clocks = [clock for slot in slots for clock in slot.times]
    has_starts = bool(slots) and all(slot.times for slot in slots) and not any(one.until for one in clocks)
    is_often = any(slot.is_run for slot in slots) or (
        len(table.by_day) > MOST_DAYS_OF_A_SERIES and not is_habit
    )
    is_often = is_often and not any(slot.nth for slot in slots)
    says_open = "open" in table.marks and not subject.is_happening
    opens = subject.is_exhibition or says_open or not slots or (is_often and not has_starts)
    if not is_range and (opens or not is_habit):
        return [], []
    if first and last and not is_habit and slots and not _fills(table, first, last, opens, bool(clocks)):
        return [], []
    is_vague = "season" in table.marks and (not last or len(table.slots) > 1)
    unanchored = "fortnightly" in table.marks and (opens or not _is_a_first_sitting(page, table, first))
    if "unclear" in table.marks or is_vague or unanchored:
        return [], [flag("start_date", _("the page gives a rule whose days cannot be worked out"))]
    if first and last and last - first < WEEK and not is_habit and not is_often:
        opens = True
    if opens and last:
        # An exhibition has no start times: those are of something that goes with it.
        if has_starts and "open" not in table.marks:
            return [], []
        return _with_open_days(page, base, table, first or page.context.fetched_at.date(), last)
    found = series(page, base, table, subject, first, last)
    return found, list(_caveats(page, table, is_series=True)) if found else []


def _is_a_first_sitting(page: PageText, table: Timetable, first: date | None) -> bool:
    """Return whether fortnights can be counted from a day. The page itself must give it."""
    is_written = any(_is_among(one, {first}) for one in page.dates)
    return first is not None and is_written and (first.weekday(), None) in table.by_day


def _fills(table: Timetable, first: date, last: date, opens: bool, is_timed: bool) -> bool:
    """Return whether weekdays that do not say that they repeat are the whole of a range's days."""
    if any(slot.is_run for slot in table.slots) and last - first >= WEEK:
        return True
    if last - first < WEEK:
        return is_timed and len(table.days(first, last)) > (last - first).days
    if len(table.by_day) > 1:
        return is_timed or "open" in table.marks
    return last - first >= 3 * WEEK and ("open" in table.marks or (is_timed and not opens))


def _with_open_days(page: PageText, base: Sitting, table: Timetable, first: date, last: date) -> Result:
    if not (table.slots or table.closed or table.closed_dates or table.marks & {"not_holidays", "term"}):
        return [], []
    ends = [base[name].value for name in ("start_time", "end_time") if name in base]
    is_timed = any(slot.times for slot in table.slots)
    hours = table.opening_hours(first, last, "-".join(ends) if len(ends) == 2 and not is_timed else "")
    if not hours or (table.slots and not table.days(first, min(last, first + AHEAD))):
        return [], []
    return [base | {"opening_hours": Stated(hours, table.quote)}], list(
        _caveats(page, table, is_series=False)
    )


def _caveats(page: PageText, table: Timetable, is_series: bool) -> Iterator[str]:
    name = "opening_hours"
    if "term" in table.marks:
        yield flag(name, _("it stops during school holidays, whose dates are not known"))
    if "not_holidays" in table.marks and not open_days.country_of(page.context.timezone):
        yield flag(name, _("it stops on public holidays, and the country is not known"))
    if "unread_exception" in table.marks:
        yield flag(name, _("the page gives an exception whose days are not known"))
    is_old = page.posted_on and page.context.fetched_at.date() - page.posted_on > AHEAD
    if is_series and is_old and not any(one.year for one in table.dates):
        yield flag("start_date", _("the rule is from an old post, and may no longer hold"))
