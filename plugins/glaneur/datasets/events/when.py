"""Chooses an event's days and times from the text, the structured data and what a model quotes."""

from collections.abc import Sequence

from glaneur.capture.words import locate
from glaneur.datasets.events import hours, schedule
from glaneur.datasets.events.ballot import NOT_IN_THE_PAGE, Ballot
from glaneur.datasets.events.context_words import pattern
from glaneur.datasets.events.own_date import own_date, score
from glaneur.datasets.events.quoted_sittings import Quoted, quoted_days, quoted_times
from glaneur.datasets.events.schedule import Sitting
from glaneur.extract.dates import WrittenDate
from glaneur.extract.page_text import PageText
from glaneur.extract.passage import Passage
from glaneur.extract.ranking import UNSTATED, Candidate
from glaneur.extract.times import WrittenTime
from glaneur.language import _

MARKED_UP = 6.0
CONVINCING = 2.0
MOST_MENTIONS = 300
MISREAD = _("the day was read from a picture, and nothing confirms it")


def sittings(passage: Passage, marked: list[Sitting], ballot: Ballot) -> list[Sitting]:
    """Return the sittings. `marked` are those of the structured data that the text does not contradict."""
    page = passage.page
    quoted = quoted_days(passage, ballot.entry) if ballot.hears("start_date") and ballot.entry else Quoted()
    best = own_date(passage)
    marked_days = {one["start_date"].value for one in marked}
    if shown := [one for one in passage.dates if str(page.day(one)) in marked_days]:
        best = Candidate(max(shown, key=lambda one: score(passage, one)), MARKED_UP)
    own = Candidate(schedule.series(passage, best.value) if best.value else None, best.score)
    vote = (
        Candidate(list(quoted.days), max(score(passage, one) for one in quoted.days)) if quoted.days else None
    )

    def overlap(one: list[WrittenDate], other: list[WrittenDate]) -> bool:
        return not {page.day(day) for day in one}.isdisjoint(map(page.day, other))

    dates = ballot.choose("start_date", [own], vote, overlap) or []
    if dates and dates is not own.value and not ballot.decides("start_date"):
        dates = schedule.series(passage, max(dates, key=lambda one: score(passage, one)))
    if overlap(dates, list(quoted.days)) and not ballot.decides("start_date"):
        dates = [*dates, *_further(passage, dates, quoted)]
    found = schedule.as_range(
        [
            sitting
            for one in dates
            for sitting in schedule.sittings(passage, one, _times(passage, one, len(dates), quoted, ballot))
        ]
    )
    for one in dates:
        # Structured data settles a missing year, but not a weekday that does not fit.
        day = str(page.day(one))
        ballot.doubt("start_date", page.year_doubt(one), day, unless=day in marked_days and not one.year)
        # OCR seldom mistakes a digit, so the record need not wait.
        ballot.doubt("ocr", MISREAD, day, unless=not page.capture.scanned or _is_confirmed(page, one))
    if dates and not ballot.decides("start_date") and not marked and _leaves_out(passage, dates):
        ballot.doubt("series", _("the page gives other dates and times, which may be further sittings"))
    if quoted.unfound and ballot.decides("start_date") and not marked:
        found = [*(found if quoted.days else []), *_unproposed(passage, quoted, ballot)] or found
    found = _with_marked(marked, found, ballot.decides("start_time"))
    return list({_moment(one): one for one in reversed(found)}.values())[::-1]


def _is_confirmed(page: PageText, written: WrittenDate) -> bool:
    """Return whether a wrong digit would show: the day has its weekday, or is given twice."""
    mentions = [one for one in page.dates[:MOST_MENTIONS] if hours.is_same_day(one, written)]
    return len(mentions) > 1 or any(one and one.weekday is not None for one in (written, written.until))


def _moment(sitting: Sitting) -> tuple[str, ...]:
    return tuple(sitting[name].value for name in ("start_date", "start_time", "end_date") if name in sitting)


def _further(passage: Passage, dates: Sequence[WrittenDate], quoted: Quoted) -> list[WrittenDate]:
    """Return the other days that a lesser model lists, where code finds them convincing too."""
    page = passage.page
    if any(one.until or page.is_last_day(one) for one in dates):
        return []
    known = set(map(page.day, dates))
    timed = (one for one in quoted.days if not one.until and hours.beside(page, one))
    timed = (one for one in timed if not pattern("day.deadlines").search(page.before(one.start)))
    return [one for one in timed if page.day(one) not in known and score(passage, one) > CONVINCING]


def _leaves_out(passage: Passage, dates: Sequence[WrittenDate]) -> bool:
    """Return whether a later line opens with another day and its time."""
    page, known = passage.page, set(map(passage.page.day, dates))
    return not any(one.until for one in dates) and any(
        one.start == page.offset(page.row(one.start))
        and page.day(one) not in known
        and hours.beside(page, one)
        and score(passage, one) > CONVINCING
        for one in passage.dates
    )


def _times(
    passage: Passage, written: WrittenDate, days: int, quoted: Quoted, ballot: Ballot
) -> list[WrittenTime]:
    page = passage.page
    scored = hours.candidates(passage, written, is_alone=days == 1)
    near = hours.beside(page, written)

    def listed(one: WrittenTime) -> list[WrittenTime]:
        return hours.sittings_of(page, near[near.index(one) :], days > 1) if one in near else [one]

    mentions = [
        times
        for one, times in quoted.days.items()
        if hours.is_same_day(one, written)
        and (one == written or bool(one.until) == bool(written.until) or days == 1)
    ]
    quotes = [quote for times in mentions for quote in times]
    vote: Candidate[list[WrittenTime]] | None = UNSTATED if mentions else None
    if said := quoted_times(passage, written, quotes, ballot.decides("start_time")):
        said = said if ballot.decides("start_time") else said[:1]
        vote = Candidate(said, max((one.score for one in scored if one.value in said), default=-0.5))
    elif any(map(str.isdigit, "".join(quotes))):
        ballot.misquoted("start_time")
        vote = None
    options = [Candidate(listed(one.value), one.score) for one in scored if one.value]
    chosen = ballot.choose(
        "start_time", options, vote, lambda one, other: other[0].at in {time.at for time in one}
    )
    if (
        not chosen
        and not ballot.hears("start_time")
        and not written.until
        and hours.starts(page, passage.times)
    ):
        ballot.doubt("start_time", _("the page has times, and none is clearly the start"))
    return chosen or []


def _unproposed(passage: Passage, quoted: Quoted, ballot: Ballot) -> list[Sitting]:
    """Read the dates that stand only in the page's title or footer. Any other quote is a doubt."""
    page, found = passage.page, []
    for words, time in quoted.unfound:
        if not (spelling := locate(words, page.capture.whole)):
            ballot.doubt("start_date", NOT_IN_THE_PAGE)
            continue
        excerpt, clock = page.excerpt(spelling), page.excerpt(locate(time or "", page.capture.whole) or "")
        timing = schedule.timing(clock.text, clock.times[0]) if clock.times else {}
        for one in excerpt.dates:
            found += [days | timing for days in schedule.sittings(Passage.whole(excerpt), one, [])]
            ballot.doubt("start_date", excerpt.year_doubt(one), str(excerpt.day(one)))
    return found


def _with_marked(marked: list[Sitting], written: list[Sitting], text_wins: bool) -> list[Sitting]:
    """Prefer structured data for the days that it gives, and add the text's times and further days."""
    days = {one["start_date"].value for one in marked}
    shared = [one for one in written if one["start_date"].value in days]
    # Markup often gives the span from the first sitting to the last.
    is_a_span = any("end_date" in one for one in marked) and sum("start_time" in one for one in written) > 1
    if not marked or (written and not shared) or is_a_span:
        return written
    found = [] if any("end_date" in one for one in marked) else [one for one in written if one not in shared]
    for own in marked:
        same_day = [one for one in shared if one["start_date"].value == own["start_date"].value]
        times = {one["start_time"].value for one in same_day if "start_time" in one}
        if "start_time" in own and (own["start_time"].value in times or not times or not text_wins):
            found += [own, *(same_day if own["start_time"].value in times else [])]
        else:
            untimed = {name: one for name, one in own.items() if not name.endswith("_time")}
            found += [one | untimed for one in same_day] or [own]
    return found
