"""Scores each of a page's dates as that of its event."""

import re
from functools import cache

from glaneur.datasets.events import hours, notices
from glaneur.datasets.events.context_words import leading, pattern
from glaneur.extract.dates import WrittenDate
from glaneur.extract.lines import between
from glaneur.extract.page_text import PageText
from glaneur.extract.passage import Passage
from glaneur.extract.ranking import Candidate, nearness
from glaneur.extract.vocabulary import any_word

RULED_OUT = -3.0


@cache
def _booking_window() -> re.Pattern[str]:
    return re.compile(rf"{any_word('day.deadlines')}[^.\n\d]{{0,50}}$")


def own_date(passage: Passage) -> Candidate[WrittenDate]:
    """Return the date that best looks like the event's. Its score is negative if none is convincing."""
    scored = (Candidate(one, score(passage, one)) for one in passage.dates)
    return max(scored, key=lambda one: one.score, default=Candidate(None, RULED_OUT))


def score(passage: Passage, written: WrittenDate) -> float:
    page = passage.page
    day, before = page.day(written), page.before(written.start)
    # The end of a title, as in "Bal de clôture", is no label for the date below it.
    before = "" if written.start == page.offset(passage.heading_row + 1) else before
    is_an_end, is_labelled = page.is_last_day(written), bool(leading("day.labels").search(before))
    of_booking = _booking_window().search(before)
    if (
        not day
        or page.is_stamp(written)
        or (leading("day.of_something_else").search(before) and not is_an_end)
    ):
        return RULED_OUT
    distance = abs(page.row(written.start) - passage.heading_row)
    timed = bool(hours.beside(page, written))
    bare = written.year and written.weekday is None and not written.until and not timed and not is_an_end
    age = (page.context.fetched_at.date() - day).days
    is_a_preview = leading("day.previews").search(before) and any(one.until for one in passage.dates[:10])
    is_a_limit = is_an_end or pattern("day.onwards").search(before[-25:])
    return (
        -0.5
        + 2.5 * nearness(distance / 1.5)
        + 1.5 * timed
        + 0.7 * (written.weekday is not None)
        + 1.2 * (is_labelled and not is_an_end)
        + 1.0 * stands_alone(page, written)
        + 1.0 * (distance == 0)
        + 5.0 * notices.announces_new_day(before)
        - 1.2 * (age > 0)
        - 2.5 * bool(is_a_preview)
        - 1.5 * bool(is_a_limit)
        - 5.0 * bool(of_booking and (is_a_limit or pattern("day.last_chance").search(before)))
        - 1.0 * bool(page.posted_on and not written.until and (page.posted_on - day).days > 1)
        - 3.0 * (age > 15 * 365)
        # A bare past date is more often the day of a post than that of an event.
        - 2.0 * bool(bare and age >= 0 and distance and not is_labelled)
        - 2.0 * bool(day == page.posted_on and bare)
        # A blog sets the day of each post above its title.
        - 3.0
        * bool(page.posted_on and age >= 0 and not timed and page.row(written.start) < passage.heading_row)
    )


def stands_alone(page: PageText, written: WrittenDate) -> bool:
    """Return whether a date's line holds little else than dates and times."""
    start, end = page.offset(page.row(written.start)), page.offset(page.row(written.end - 1) + 1)
    if end - start > 200:
        return False
    spans = {(one.start, one.end) for found in (page.dates, page.times) for one in between(found, start, end)}
    return end - start - sum(last - first for first, last in spans) < 30
