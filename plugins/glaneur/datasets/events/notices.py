"""Notices that an event is cancelled, postponed or sold out."""

import re
from collections.abc import Iterator
from functools import cache

from glaneur.capture.content import Capture
from glaneur.capture.words import fold
from glaneur.datasets.events.context_words import pattern
from glaneur.extract.page_text import PageText, between
from glaneur.extract.quotes import Stated
from glaneur.extract.reading import Context
from glaneur.extract.times import WrittenTime
from glaneur.extract.vocabulary import any_word

DATES_SEARCHED = 30
REACH = 200
SHORT_LINE = 40
LISTS = {
    **dict.fromkeys(("cancelling", "cancelled", "cancellation"), "cancelled"),
    **dict.fromkeys(("postponing", "postponed", "postponement"), "postponed"),
    **dict.fromkeys(("selling_out", "sold_out", "full"), "sold_out"),
}
"""The status that each list of words gives, the gravest first."""
NOUNS = ("cancellation", "postponement")
SENTENCES = ("cancelling", "postponing", "selling_out")
STOP = re.compile(r"\n|[!?;]|(?<=\w{3})\. ")
CLAUSE = re.compile(r"[,:(]| - ")


def _words(*names: str) -> re.Pattern[str]:
    return pattern(*(f"notice.{name}" for name in names))


@cache
def _new_day() -> re.Pattern[str]:
    moved = rf"{_words('moved').pattern}[^\n]{{0,20}} {_words('moved_to').pattern}"
    return re.compile(
        rf"(?:{moved}|{_words('new_day').pattern})(?:\W|{any_word('recurrence.filler')}){{0,6}}$"
    )


def announces_new_day(before: str) -> bool:
    """Return whether folded words lead to the day to which an event has been moved."""
    return bool(_new_day().search(before))


def rescheduled(page: PageText, rows: range | None = None) -> bool:
    """Return whether the page gives a new day, and not one that is only kept in case of rain."""
    return any(
        announces_new_day(page.before(one.start)) and not _has_condition(page, one.start)
        for one in between(page.dates, *_span(page, rows))[:DATES_SEARCHED]
    )


def is_conditional(page: PageText, offset: int) -> bool:
    """Return whether a notice does not hold: it has a condition, is denied, or is about something else.

    `offset` is where the notice, or a quote that holds it, starts.
    """
    _, end = _sentence(page, offset)
    found = list(_words(*LISTS).finditer(page.folded, offset, end))
    return all(_is_void(page, *one.span()) for one in found) if found else _has_condition(page, offset)


def of_the_page(page: PageText, rows: range | None = None) -> dict[str, Stated]:
    """Return the status that a notice gives to a page's event, or to the one on some of its lines."""
    title_row = page.heading_row if rows is None or page.heading_row in rows else rows.start
    # A page that gives the new date is read at that date, which stands.
    is_moved = rescheduled(page, rows)
    found = [
        (LISTS[name], match)
        for name, match in _notices(page, *_span(page, rows))
        if _is_prominent(page, name, match, title_row) and not (is_moved and _is_outdated(name))
    ]
    return _stated(page, *found[0]) if found else {}


def beside(page: PageText, written: WrittenTime) -> dict[str, Stated]:
    """Return the notice that follows one sitting's time, on its line."""
    end = written.end + len(page.after(written.end, 30))
    end = next((one.start for one in between(page.times, written.end, end)), end)
    found = (_stated(page, LISTS[name], match) for name, match in _notices(page, written.end, end))
    return next(found, {})


def of_a_label(words: str, context: Context) -> str | None:
    """Return the status that a feed's own field for it states."""
    cell = PageText(Capture(url="", body=words), context)
    return next((LISTS[name] for name, _ in _notices(cell, 0, len(words))), None)


def of_a_tag(words: str) -> str | None:
    """Return the status that some words name, if they say nothing else."""
    return next((status for name, status in LISTS.items() if _words(name).fullmatch(fold(words))), None)


def _span(page: PageText, rows: range | None) -> tuple[int, int]:
    return (0, len(page.text)) if rows is None else (page.offset(rows.start), page.offset(rows.stop))


def _stated(page: PageText, status: str, match: re.Match[str]) -> dict[str, Stated]:
    return {"status": Stated(status, page.text[match.start() : match.end()])}


def _is_outdated(name: str) -> bool:
    return LISTS[name] == "postponed" or name == "cancelling"


def _notices(page: PageText, start: int, end: int) -> Iterator[tuple[str, re.Match[str]]]:
    for name in LISTS:
        for match in _words(name).finditer(page.folded, start, end):
            if not _is_void(page, *match.span()):
                yield name, match


def _sentence(page: PageText, offset: int) -> tuple[int, int]:
    floor = max(offset - REACH, 0)
    start = max((stop.end() for stop in STOP.finditer(page.folded, floor, offset)), default=floor)
    stop = STOP.search(page.folded, offset, offset + REACH)
    return start, stop.start() if stop else min(offset + REACH, len(page.folded))


def _has_condition(page: PageText, offset: int) -> bool:
    start, end = _sentence(page, offset)
    # A condition may be a label on the line above: "En cas de pluie :".
    if page.folded.endswith(":\n", 0, start):
        start = _sentence(page, start - 1)[0]
    # What follows a comma is more often about refunds: "annulé, vous pourrez être remboursé".
    pause = CLAUSE.search(page.folded, offset, end)
    return bool(
        _words("condition", "proviso").search(page.folded, start, pause.start() if pause else end)
        or _words("proviso").search(page.folded, offset, end)
    )


def _is_void(page: PageText, start: int, end: int) -> bool:
    first, last = _sentence(page, start)
    word, before, after = page.folded[start:end], page.folded[first:start], page.folded[end:last]
    lead = CLAUSE.split(before)[-1]
    if _has_condition(page, start) or page.folded.startswith("?", last):
        return True
    if _words("denial").search(" ".join(lead.split()[-3:])) or _words("replacing").search(lead):
        return True
    if _words("past").search(lead) or _names_a_past_year(page, first, start):
        return True
    if _words(*NOUNS).fullmatch(word):
        return bool(re.search(r"\w", lead)) or not _names_the_event(after)
    if _words("full").fullmatch(word) and not _means_sold_out(lead, after):
        return True
    # The last thing that is named before the notice is what it is about.
    named = _words("other", "event").findall(lead)
    return bool(named and _words("other").fullmatch(named[-1]) and not _words("full").fullmatch(word))


def _names_a_past_year(page: PageText, first: int, start: int) -> bool:
    """Return whether a sentence has a past year on its own, as in "l'édition 2020", and not in a date."""
    end = _sentence(page, start)[1]
    dates = between(page.dates, first, end)
    return any(
        int(year[0]) < page.context.fetched_at.year
        and not any(one.start <= year.start() < one.end for one in dates)
        and not any(one.year == int(year[0]) for one in page.dates[:DATES_SEARCHED])
        for year in re.compile(r"\b(?:19|20)\d\d\b(?![-/]\d)").finditer(page.folded, first, end)
    )


def _names_the_event(after: str) -> bool:
    """Return whether "Annulation" is a tag or is of the event, and not the label of a ticket's terms."""
    rest = after.strip()
    if not rest or rest[0] in "-]*)/":
        return True
    return rest[0] != ":" and bool(_words("event").search(" ".join(rest.split()[:3]))) and ":" not in rest


def _means_sold_out(lead: str, after: str) -> bool:
    """Return whether "complet" is said of the event, and not of a programme or a meal."""
    if re.match(r" [a-z]", after) and not _words("waiting_list").search(after):
        return bool(_words("linking").fullmatch(lead.split()[-1] if lead.split() else "")) and _is_of_event(
            lead
        )
    if not re.search(r"[a-z]{2} $", lead) or _words("waiting_list").search(after):
        return True
    last = lead.split()[-1].rpartition("'")[2]
    return bool(_words("linking", "event").fullmatch(last)) and not _words("other").search(lead)


def _is_of_event(lead: str) -> bool:
    return bool(_words("event").search(lead)) and not _words("other").search(lead)


def _is_prominent(page: PageText, name: str, match: re.Match[str], title_row: int) -> bool:
    """Return whether a notice is a tag, is beside the title, or is a sentence about the event."""
    row = page.row(match.start())
    if name in NOUNS:
        # Far down a page, "Annulation" heads the terms of sale.
        return abs(row - title_row) <= 2
    if len(page.lines[row]) < SHORT_LINE:
        return True
    if abs(row - title_row) <= 4 and match.start() - page.offset(row) < 80:
        return True
    start, end = _sentence(page, match.start())
    if name in SENTENCES:
        return bool(_words("event").search(page.folded, start, end)) or abs(row - title_row) <= 8
    # Tours and past shows that sold out are the stuff of an artist's biography.
    lead = page.folded[start : match.start()]
    return _is_of_event(lead) and bool(_words("present").search(" ".join(lead.split()[-3:])))
