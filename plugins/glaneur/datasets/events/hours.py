"""Finds which of a page's times go with one of its dates."""

import re
from collections.abc import Sequence
from datetime import time

from glaneur.extract.dates import WrittenDate
from glaneur.extract.page_text import PageText, between
from glaneur.extract.times import WrittenTime

LINES_BELOW_DATE = 4
LEAD = r"(?:\W|\b(?:a|at|um|ab|de|des|from|time|open|opens|partir)\b){0,16}$"
DOORS = re.compile(
    rf"(?:\bdoors?|einlass|portes|ouverture|accueil|check-in|gates?|boarding|(?<!sur )inscriptions?){LEAD}"
)
DOORS_AFTER = re.compile(
    r"(?: uhr)? ?[(-]? ?(?:doors?|einlass|ouverture des portes)\b(?! ?:| (?:at |open |ab |um |a )*\d)"
)
START = re.compile(
    r"\b(?:beginn|starts?|begins?|debut|show|concert|konzert|spectacle|horaires?|heure|time|uhrzeit|depart|"
    rf"rdv|rv){LEAD}"
)
NOT_A_START = re.compile(
    rf"(?:until|jusqu'a|\bbis|avant|before|\bby|\bends?|\bfin|\bende|curfew|retour|closes?){LEAD}|"
    r"(?:billetterie|box office|\bkasse|offnungszeiten|opening hours|office hours|secretariat|lundi au|"
    r"renseignements?\b[^.]*$|\bcontact ?:|"
    r"monday (?:to|-)|mo ?- ?fr)"
)
INTRODUCED = re.compile(r"\b(?:a|at|um|ab|des?|vers|from|von|pour|around) $|[:@,(-] ?$")
ANOTHER_SITTING = re.compile(r"(?: uhr)?[ ,]*(?:,|/|&|\+|\||et|and|und|ou|or|puis) ?(?:a |at |um )?")


def is_doors(page: PageText, written: WrittenTime) -> bool:
    before = page.before(written.start, 40)
    if DOORS.search(before):
        # In "19:00 doors, 20:00 show" each word follows its time.
        return not re.search(r"\d(?: ?[ap]m| uhr)? (?:doors|einlass)[ ,/|]+$", before)
    return bool(DOORS_AFTER.match(page.after(written.end)))


def starts(page: PageText, times: Sequence[WrittenTime]) -> list[WrittenTime]:
    """Return the times at which something may start. Doors count only where no other time is given."""
    # Calendars fill in midnight where no time was given.
    times = [one for one in times if one.at != time(0) or one.until not in (None, time(0), time(23, 59))]
    possible = [one for one in times if not NOT_A_START.search(page.before(one.start, 50))]
    return [one for one in possible if not is_doors(page, one)] or possible


def beside(page: PageText, written: WrittenDate) -> list[WrittenTime]:
    """Return the times that follow a date, up to the next one, or else those that lead to it."""
    row = page.row(written.end)
    end = min(page.offset(row + LINES_BELOW_DATE + 1), written.end + 200)
    later = [
        one
        for one in between(page.dates, written.end, end)
        if (one.day, one.month) != (written.day, written.month)
    ]
    listed_with = later and re.fullmatch(
        r"\W*(?:et|and|und)?\W*(?:le )?", page.folded[written.end : later[0].start]
    )
    end = later[0].start if later and not listed_with else end
    following = starts(page, between(page.times, written.start, end))
    return following or starts(
        page,
        between(page.times, max(page.offset(page.row(written.start)), written.start - 40), written.start),
    )


def sittings_of(page: PageText, times: Sequence[WrittenTime], timetable: bool) -> list[WrittenTime]:
    """Return the first time, and those listed with it: "à 15h et 20h30", or a row of a timetable."""
    chosen = list(times[:1])
    for one in times[1:]:
        gap = page.folded[chosen[-1].end : one.start]
        in_row = timetable and len(gap) < 30 and not one.until and not is_doors(page, one)
        is_a_window = page.before(chosen[-1].start).endswith(("entre ", "between ", "zwischen "))
        if one.at <= chosen[-1].at or is_a_window or not (in_row or ANOTHER_SITTING.fullmatch(gap)):
            break
        chosen.append(one)
    return chosen


def _is_introduced(page: PageText, written: WrittenTime) -> bool:
    return bool(written.until or INTRODUCED.search(page.before(written.start, 12)))


def elsewhere(page: PageText, written: WrittenDate) -> list[WrittenTime]:
    """Return the time of a page that gives it away from its date: labelled, or its only one."""
    # The time of an exhibition's opening night is not that of the exhibition.
    others = (one for one in page.dates if (one.day, one.month) != (written.day, written.month))
    taken = {page.row(one.start) for one in others if not one.until} - {page.row(written.start)}
    times = [one for one in starts(page, page.times) if page.row(one.start) not in taken]
    labelled = [one for one in times if START.search(page.before(one.start, 30))]
    # In a paragraph, a time that no word introduces may be the name of a record, or a score.
    times = [one for one in times if len(page.lines[page.row(one.start)]) < 200 or _is_introduced(page, one)]
    return (labelled or (times if len({one.at for one in times}) <= 3 else []))[:1]
