"""Which of a page's dates are its event's own, and the sittings that they make."""

import re
from dataclasses import replace
from datetime import date, timedelta

from glaneur.capture.words import fold
from glaneur.datasets.events import hours, notices
from glaneur.extract.dates import WrittenDate
from glaneur.extract.page import Page, between
from glaneur.extract.quotes import Stated
from glaneur.extract.times import WrittenTime
from glaneur.extract.years import last_day

Sitting = dict[str, Stated]

CONVINCING = 2.0
CROWD = 10
NO_EVENT = re.compile(
    r"^\W*(?:(?:l'|notre |our |all |upcoming |past |tous les |les |nos )?"
    r"(?:agenda|calend\w+|programm\w*|evenements|events|veranstaltungen|termine|"
    r"spielplan|what's on|actualites|news|archives?)(?: \d{4}(?:.\d+)?)?$|fermeture|closure|horaires|"
    r"opening hours|offnungszeiten|offre d'emploi|recrutement)"
)
LEAD = r"(?:\W|\b(?:le|du|on|am|the|from|vom|s)\b){0,12}$"
LABEL = re.compile(
    r"(?:\bdates?|\bdata|quand|\bwhen|\bwann|datum|termine?|\bstart|debut|lieu|takes? place|be held|"
    rf"rendez-vous|tiendra|deroulera){LEAD}"
)
NOT_ITS_DAY = re.compile(
    r"(?:jusqu'au|avant|before|\bby|until|\bbis(?: zum)?|deadline|limite|cloture|depuis|since|\bseit|\bnee?|"
    r"\bborn|"
    r"\bsorti le|date de sortie|released?|paru|en vente|on sale|vorverkauf|presale|\bend(?: date)?|\bfin|"
    r"\bende|initialement(?: prevue?)?|originally|"
    r"(?:verlegt|verschoben) vom|(?:moved|rescheduled|postponed) from|"
    rf"(?:inscriptions?|reservations?|registration|billetterie)[^.\n\d]{{0,25}}(?:des|partir|opens?)){LEAD}"
)


def own_date(page: Page) -> WrittenDate | None:
    """Return the date that best looks like the event's, if any is convincing."""
    if NO_EVENT.search(fold(page.capture.heading)):
        return None
    scored = [(score(page, written), -written.start, written) for written in page.dates]
    best = max(scored, key=lambda entry: entry[:2], default=None)
    # Among many dates, as in a list or an archive, one must stand out more.
    crowded = len({(one.day, one.month) for one in page.dates}) > CROWD
    return best[2] if best and best[0] >= CONVINCING + 2 * crowded else None


def score(page: Page, written: WrittenDate) -> float:
    day, before, row = page.day(written), page.before(written.start), page.row(written.start)
    if not day or page.is_stamp(written) or NOT_ITS_DAY.search(before):
        return 0
    distance = abs(row - page.heading_row)
    timed = bool(hours.beside(page, written))
    bare = written.year and written.weekday is None and not written.until and not timed
    age = (page.context.fetched_at.date() - day).days
    return (
        1.5
        + 2.5 / (1 + distance / 6)
        + 1.5 * timed
        + 0.7 * (written.weekday is not None)
        + 1.2 * bool(LABEL.search(before))
        + 1.0 * _stands_alone(page, written)
        + 1.0 * (distance == 0)
        + 5.0 * notices.announces_new_day(before)
        - 1.2 * (age > 0)
        - 3.0 * (age > 15 * 365)
        # A bare past date is more often the day of a post than that of an event.
        - 2.0 * bool(bare and age >= 0 and distance and not LABEL.search(before))
        - 2.0 * bool(day == page.posted_on and bare)
    )


def sittings(page: Page, chosen: WrittenDate) -> list[Sitting]:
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
                one for one in hours.elsewhere(page) if not (times and hours.is_doors(page, one))
            ] or times
        listed = hours.sittings_of(page, times, timetable=len(series) > 1) if not written.until else times[:1]
        if days := _days(page, written):
            found += [days | timing(page.text, one) | notices.beside(page, one) for one in listed] or [days]
    return _as_range(found)


def timing(text: str, written: WrittenTime) -> Sitting:
    quote = text[written.start : written.end]
    ends = {"end_time": Stated(f"{written.until:%H:%M}", quote)} if written.until else {}
    return {"start_time": Stated(f"{written.at:%H:%M}", quote), **ends}


def _days(page: Page, written: WrittenDate) -> Sitting:
    quote, first = page.text[written.start : written.end], page.day(written)
    if not first:
        return {}
    last = last_day(written, first)
    return {"start_date": Stated(first.isoformat(), quote)} | (
        {"end_date": Stated(last.isoformat(), quote)} if last else {}
    )


def _stands_alone(page: Page, written: WrittenDate) -> bool:
    """Say whether a date's line holds little else than dates and times."""
    start, end = page.offset(page.row(written.start)), page.offset(page.row(written.end - 1) + 1)
    if end - start > 200:
        return False
    spans = {(one.start, one.end) for found in (page.dates, page.times) for one in between(found, start, end)}
    return end - start - sum(last - first for first, last in spans) < 30


def _series(page: Page, chosen: WrittenDate) -> list[WrittenDate]:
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


def _ending(page: Page, series: list[WrittenDate]) -> WrittenDate | None:
    """Return the last day of a range that is laid out in two boxes, with no word to join them."""
    first = series[0]
    for last in (
        between(page.dates, first.end, first.end + 60)[:1] if len(series) <= 2 and not first.until else ()
    ):
        stacked = (
            page.text[first.end : last.start] == "\n" and first.weekday is None and _stands_alone(page, last)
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


def _listed_together(page: Page, first: WrittenDate, second: WrittenDate) -> bool:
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
    return _stands_alone(page, first) and _stands_alone(page, second) and not new and gap.count("\n") < 12


def _as_range(found: list[Sitting]) -> list[Sitting]:
    """Consecutive days with no time, as in "10 et 11 octobre", are one event."""
    days = [date.fromisoformat(one["start_date"].value) for one in found]
    consecutive = len(days) > 1 and days == [days[0] + timedelta(days=n) for n in range(len(days))]
    if consecutive and not any("start_time" in one for one in found):
        return [found[0] | {"end_date": found[-1]["start_date"]}]
    return found
