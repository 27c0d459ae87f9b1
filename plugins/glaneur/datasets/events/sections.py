"""Divides a page that announces several events, or the stops of a tour, with no model's help."""

from itertools import pairwise

from glaneur.capture.words import fold, squeeze
from glaneur.datasets.events import venues
from glaneur.datasets.events.addresses import find_address
from glaneur.datasets.events.context_words import pattern
from glaneur.datasets.events.gazetteer import find_towns
from glaneur.datasets.events.own_date import own_date, stands_alone
from glaneur.datasets.events.titles import without_schedule
from glaneur.extract.page_text import PageText
from glaneur.extract.passage import Passage

LINES_TO_THE_DATE = 3


def sections(page: PageText) -> list[Passage]:
    """Return the page's events, or nothing if it is about one."""
    levels = page.capture.subheadings
    rows = [row for row in range(page.heading_row + 1, len(page.lines)) if page.lines[row] in levels]
    by_level = sorted({levels[page.lines[row]] for row in rows})
    headed = [[row for row in rows if levels[page.lines[row]] <= level] for level in by_level]
    # With no headings, as in a plain PDF, each title is the line above a date.
    dated_rows = {page.row(one.start) for one in page.dates}
    above = sorted(row - 1 for row in dated_rows if row - 1 not in dated_rows and row - 1 > page.heading_row)
    above = [row for row in above if len(page.lines[row]) < 80 and page.repeats[fold(page.lines[row])] == 1]
    for starts in [*headed, *([above] if len(above) == len(dated_rows) > 2 else [])]:
        parts = (Passage(page, range(*span), span[0]) for span in pairwise([*starts, len(page.lines)]))
        dated = [part for part in parts if _is_dated(part)]
        names = [_events_name(part) for part in dated]
        if all(names) and len(set(names)) > 1:
            # A page that gives a date before its sections is one event, and they are its programme.
            opening = Passage(page, range(dated[0].rows.start), page.heading_row)
            return [] if own_date(opening).score > 0 else dated
    return []


def stops(page: PageText) -> list[Passage]:
    """Return the lines of a tour: each opens with a date and goes on to a place, and the places differ."""
    places = {}
    for written in page.dates:
        row, rest = page.row(written.start), page.text[written.end : page.offset(page.row(written.end) + 1)]
        if written.start == page.offset(row) and len(rest) < venues.LONGEST_BOX:
            towns = [rest[one.start : one.end] for one in find_towns(rest, page.language)]
            kinds = [piece for piece in venues.BREAK.split(rest) if venues.names_a_kind(piece)]
            places[row] = squeeze("".join(kinds + towns))
    first = Passage(page, range(min(places, default=0)), page.heading_row)
    if not all(places.values()) or len(set(places.values())) < 2 or own_date(first).score > 0:
        return []
    return [Passage(page, range(row, row + 1), page.heading_row) for row in places]


def _is_dated(part: Passage) -> bool:
    best = own_date(part)
    if (
        not best.value
        or best.score <= 0
        or part.page.row(best.value.start) - part.heading_row > LINES_TO_THE_DATE
    ):
        return False
    return bool(part.times) or stands_alone(part.page, best.value)


def _events_name(part: Passage) -> str:
    """Return a section's title if it names an event. Under a place's name, a date is a stop of a tour."""
    page = part.page
    name = without_schedule(page, part.heading)
    bare = (
        pattern("context.small_words").sub("", fold(name), count=1).strip() if name[:1] == "L" else fold(name)
    )
    is_a_town = any(
        one.start == 0 and not name[one.end : one.end + 2].strip(" ,-–(") for one in find_towns(name)
    )
    is_a_venue = venues.names_a_kind(bare.partition(" ")[0]) and not any(
        map(str.islower, name.partition(" ")[2][:1])
    )
    is_other = is_a_town or is_a_venue or find_address(name) or pattern("kind.sections").match(bare)
    return "" if is_other else squeeze(name)
