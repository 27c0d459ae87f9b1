"""Finds the page's own date, time and place in a box that looks like part of the site."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import attrgetter

from glaneur.capture.abridge import DATE, DIGIT, PLACE
from glaneur.capture.cues import cues
from glaneur.capture.footer import COPYRIGHT
from glaneur.capture.layout import Layout, Line, Region
from glaneur.capture.poster import POSTING
from glaneur.capture.words import fold

MOST_LINES = 24
MOST_BOXES = 20
MOST_FACTS = 4
NEAR = 4
LONGEST_LINK = 40
"""A longer one is the title of another page."""
TIME = re.compile(r"\d(?::\d\d| ?h(?: ?\d\d|\b)| ?uhr| ?[ap]\.?m\b)")
WEEKDAY = re.compile("|".join(fold(day) for day in cues("days") if len(day) > 4))
OF_THE_SITE = re.compile(
    "comment|respond|related|similar|recommend|pagin|pager|post-nav|newsletter|login|breadcrumb|ariane|"
    "cookie|consent|site-|colophon|contentinfo|search"
)


def boxed_facts(
    layout: Layout, frame: Sequence[Region], teasers: Sequence[bool], own: Sequence[int], heading: int
) -> Iterator[int]:
    """Yield the rows to take back from the small parts of the `frame` that stand among the content.

    One that is surely of it is taken for its place, or its day and time. Any other must give what the
    page's `own` rows lack.
    """

    def says(pattern: re.Pattern[str], words: str = "") -> bool:
        figures = (fold(text) for row in own if DIGIT.search(text := layout.lines[row].text))
        return any(
            words in line and pattern.search(line) and not POSTING.search(line[:40]) for line in figures
        )

    for box, is_sure in islice(_boxes(layout, frame, heading, max(own, default=0)), MOST_BOXES):
        lines = layout.lines[box.start : box.end]
        if not (is_sure or any(DIGIT.search(line.text) for line in lines)):
            continue
        folded = {
            row: text
            for row, line in enumerate(lines, box.start)
            if len(line.text) < (LONGEST_LINK if _is_a_link(line) else 300)
            and not teasers[row]
            and not POSTING.search(text := fold(line.text))
        }
        plain = {row for row in folded if not _is_a_link(layout.lines[row])}
        days = {row: day[0] for row, text in folded.items() if (day := DATE.search(text))}
        timed = {row for row, text in folded.items() if TIME.search(text)}
        placed = {row for row, text in folded.items() if PLACE.search(text[:24])}
        # Many figures are a diary's, and weekdays with no date are an office's hours.
        if len(timed | set(days)) > MOST_FACTS or (
            timed and not days and any(map(WEEKDAY.search, folded.values()))
        ):
            continue
        if (
            (is_sure and (placed & plain or (timed and (days or box.start <= heading + NEAR))))
            or (days and not says(DATE))
            or (timed and not says(TIME) and all(says(DATE, day) for day in days.values()))
        ) and not any((one.level and one.linked) or COPYRIGHT.search(one.text.lower()) for one in lines):
            yield from {*plain, *days, *timed, *placed}


def _boxes(layout: Layout, frame: Sequence[Region], heading: int, last: int) -> Iterator[tuple[Region, bool]]:
    """Yield each small region among the content, which ends at row `last`, and whether it is surely of it."""
    holders = (one for one in layout.regions if one.tag in ("main", "article"))
    content = next((one for one in holders if one.start <= heading < one.end), None)
    end = 0
    for box in sorted(frame, key=attrgetter("start")):
        if box.start < end or box.start == box.end:
            continue
        end, names = box.end, f"{box.tag} {box.classes} {box.id} {box.role}".lower()
        if end - box.start > MOST_LINES or OF_THE_SITE.search(names):
            continue
        is_inside = bool(content and content.start <= box.start and end <= content.end)
        # The page's last box is the site's footer, however close it is.
        is_last = end == len(layout.lines) and not (content and is_inside and content.tag == "article")
        if box.start > heading and not is_last and (is_inside or box.start <= heading + NEAR):
            yield box, True
        elif box.start > heading:
            is_beside = end <= last or box.tag == "aside" or (box.parent and box.parent.tag == "aside")
            yield from [(box, False)] if is_beside and "footer" not in names else []
        elif is_inside or (end >= heading - 1 and sum(map(_is_a_link, layout.lines[box.start : end])) < 2):
            yield box, False


def _is_a_link(line: Line) -> bool:
    return line.linked >= 0.8 * len(line.text)
