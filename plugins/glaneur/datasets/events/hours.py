"""Scores which of a page's times go with one of its dates."""

import re
from collections.abc import Sequence
from datetime import time

from glaneur.datasets.events.context_words import leading, pattern
from glaneur.extract.date_names import calendar
from glaneur.extract.dates import WrittenDate
from glaneur.extract.lines import between
from glaneur.extract.page_text import PageText
from glaneur.extract.passage import Passage
from glaneur.extract.ranking import Candidate
from glaneur.extract.times import WrittenTime

LINES_BELOW_DATE = 4
MOST_TIMES = 60


def is_doors(page: PageText, written: WrittenTime) -> bool:
    before, after = page.before(written.start, 40), page.after(written.end).lstrip(" (-")
    # In "19:00 doors, 20:00 show" each word follows its time.
    if word := leading("time.doors").search(before):
        follows_a_time = any(
            one.end + 1 == written.start - len(word[0]) for one in _just_before(page, written)
        )
        is_a_label = ":" in word[0] or word[0].strip().isalpha() or not re.search(r"[,/|]", word[0])
        return (is_a_label or not follows_a_time) and not before[: word.start()].endswith("sur ")
    word = pattern("time.doors").match(after)
    return bool(word) and not re.match(r"[^,/|)]{0,12}\d| ?:", after[word.end() if word else 0 :])


def _just_before(page: PageText, written: WrittenTime) -> Sequence[WrittenTime]:
    return between(page.times, written.start - 50, written.start)


def _is_no_start(page: PageText, written: WrittenTime) -> bool:
    # Calendars fill in midnight where no time was given.
    if written.at == time(0) and written.until in (None, time(0), time(23, 59)):
        return not page.folded[written.start].isalpha()
    before = page.before(written.start, 50)
    return bool(
        leading("time.ends").search(before) or pattern("time.desks").search(before.rpartition(". ")[2])
    )


def starts(page: PageText, times: Sequence[WrittenTime]) -> list[WrittenTime]:
    """Return the times at which something may start. Doors count only where no other time is given."""
    possible = [one for one in times if not _is_no_start(page, one)]
    return [one for one in possible if not is_doors(page, one)] or possible


def beside(page: PageText, written: WrittenDate) -> list[WrittenTime]:
    """Return the times that follow a date, up to the next one, or else those that lead to it."""
    end = min(page.offset(page.row(written.end) + LINES_BELOW_DATE + 1), written.end + 200)
    others = (one for one in between(page.dates, written.end, end) if not is_same_day(one, written))
    if (later := next(others, None)) and not are_joined(page, written.end, later.start):
        end = later.start
    end = min(end, _next_weekday(page, written, end))
    leading_to_it = max(page.offset(page.row(written.start)), written.start - 40)
    return starts(page, between(page.times, written.start, end)) or starts(
        page, between(page.times, leading_to_it, written.start)
    )


def _next_weekday(page: PageText, written: WrittenDate, end: int) -> int:
    """Return where a later line opens with a weekday that is not this date's, as a weekly timetable does."""
    weekdays, own = calendar(page.capture.language).weekdays, page.day(written)
    for row in range(page.row(written.end) + 1, page.row(end) + 1) if own and not written.until else ():
        word = page.after(page.offset(row), 12).partition(" ")[0]
        if len(word) > 4 and own and weekdays.get(word, own.weekday()) != own.weekday():
            return page.offset(row)
    return end


def is_same_day(one: WrittenDate, other: WrittenDate) -> bool:
    return (one.day, one.month) == (other.day, other.month)


def are_joined(page: PageText, end: int, start: int) -> bool:
    """Return whether only signs and words such as "and" stand between two values of one line."""
    gap = page.folded[end:start] if start - end < 20 else "\n"
    return not re.search(r"[\w\n]", pattern("context.joiners").sub("", gap))


def sittings_of(page: PageText, times: Sequence[WrittenTime], timetable: bool) -> list[WrittenTime]:
    """Return the first time, and those listed with it: "à 15h et 20h30", or a row of a timetable."""
    chosen = list(times[:1])
    for one in times[1:]:
        last = chosen[-1]
        # Between the times of a programme stand the names of its parts.
        is_bare = sum(map(str.isalpha, page.folded[last.end : one.start])) < 12
        in_row = timetable and is_bare and not one.until and not is_doors(page, one)
        if (
            (one.at <= last.at and one.at.hour > 5)
            or one.at == last.at
            or not (in_row or are_joined(page, last.end, one.start))
        ):
            break
        chosen.append(one)
    return chosen


def candidates(passage: Passage, written: WrittenDate, is_alone: bool) -> list[Candidate[WrittenTime]]:
    """Score the times for one date. Only the one date of an event may take a time from further away."""
    page = passage.page
    near = beside(page, written)
    others = passage.times[:MOST_TIMES] if is_alone else []
    # The time of an exhibition's opening night is not that of the exhibition.
    taken = {
        page.row(one.start)
        for one in passage.dates
        if others and not (one.until or is_same_day(one, written))
    } - {page.row(written.start)}
    has_show = any(not is_doors(page, one) and not _is_no_start(page, one) for one in (*near, *others))
    variety = len({one.at for one in others})

    def score(one: WrittenTime) -> float:
        before, row = page.before(one.start, 30), page.row(one.start)
        # In a paragraph, a time that no word introduces may be the name of a record, or a score.
        is_stray = len(page.lines[row]) > 200 and not one.until and not leading("time.leads").search(before)
        return (
            (3.0 - 0.5 * min(near.index(one), 2) if one in near else 0.6 - 0.8 * (variety > 3))
            + 1.0 * (one not in near and bool(leading("time.labels").search(before)))
            - (4.5 if has_show else 0.2) * is_doors(page, one)
            - 6.5 * _is_no_start(page, one)
            - 2.0 * (one not in near and (row in taken or is_stray))
        )

    return [Candidate(one, score(one)) for one in dict.fromkeys([*near, *others])]
