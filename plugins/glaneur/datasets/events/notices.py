"""Notices that an event is cancelled, postponed or sold out."""

import re

from glaneur.extract.page_text import PageText, between
from glaneur.extract.quotes import Stated
from glaneur.extract.times import WrittenTime

DATES_SEARCHED = 30
STATUSES = {
    "cancelled": re.compile(r"\b(?:annulee?s?|cancell?ed|abgesagt|fallt aus|entfallt)\b"),
    "postponed": re.compile(r"\b(?:reportee?|postponed|verschoben)\b"),
    "sold_out": re.compile(
        r"\b(?:sold.out|ausverkauft)\b|(?<![a-z] )\bcomplet\b|\best complet\b|\bcomplet\W+liste d'att"
    ),
}
NEW_DAY = re.compile(
    r"(?:(?:verschoben|verlegt)[^\n]{0,20} auf(?: den)?|(?:rescheduled|postponed|moved) (?:to|for)|"
    r"reportee? au|nouvelle date|new date|neuer termin)"
    r"(?:\W|\b(?:le|am|the)\b){0,6}$"
)
CONDITIONAL = re.compile(
    r"\b(?:if|si|en cas|falls|wenn|may|peut|pourra|when|once|fast|almost|nearly|presque|bientot)\b"
    r"|\b(?:pas|not|nicht) $"
)


def announces_new_day(before: str) -> bool:
    return bool(NEW_DAY.search(before))


def rescheduled(page: PageText) -> bool:
    return any(announces_new_day(page.before(one.start)) for one in page.dates[:DATES_SEARCHED])


def of_the_page(page: PageText) -> dict[str, Stated]:
    """Return the status that a notice gives to the whole page.

    A notice counts where it stands near the heading, or alone on its line, and sets no condition.
    """
    for value, pattern in STATUSES.items():
        for match in pattern.finditer(page.folded):
            row, length = page.row(match.start()), len(page.lines[page.row(match.start())])
            prominent = length < 40 or (
                abs(row - page.heading_row) <= 4 and match.start() - page.offset(row) < 80
            )
            # A page that gives the new date is read at that date, which stands.
            outdated = value == "postponed" and rescheduled(page)
            if prominent and not outdated and not CONDITIONAL.search(page.before(match.start())):
                return {"status": Stated(value, page.text[match.start() : match.end()])}
    return {}


def beside(page: PageText, written: WrittenTime) -> dict[str, Stated]:
    """Return the notice that follows one sitting's time, on its line."""
    end = written.end + len(page.after(written.end, 30))
    end = next((one.start for one in between(page.times, written.end, end)), end)
    for value, pattern in STATUSES.items():
        if match := pattern.search(page.folded, written.end, end):
            return {"status": Stated(value, page.text[match.start() : match.end()])}
    return {}
