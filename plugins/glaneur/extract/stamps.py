"""Tell the dates that are about the page itself: when it was posted or revised."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date

from glaneur.capture.content import Capture
from glaneur.extract.dates import WrittenDate
from glaneur.extract.lines import Lines
from glaneur.extract.vocabulary import any_word

AUTHOR = any_word("stamp.by")
LEAD = rf"(?: {any_word('stamp.on')})? ?:?\s?$"
POSTED = re.compile(rf"(?:{any_word('stamp.posted')}|{AUTHOR} [\w.' -]{{2,30}}[,|·-]){LEAD}")
REVISED = re.compile(any_word("stamp.revised") + LEAD)
BYLINE = re.compile(rf",? ?[|/·-]? ?{AUTHOR} \w|.{{0,30}}{any_word('stamp.comments')}")
MONTH_IN_ADDRESS = re.compile(r"/(20\d\d)/(\d\d)/")


def is_stamp(page: Lines, written: WrittenDate, today: date) -> bool:
    before = page.before(written.start)
    if POSTED.search(before) or REVISED.search(before):
        return True
    day, after = written.in_year(written.year) if written.year else None, page.after(written.end)
    # After a weekday, "par" more often leads to a company than to an author's one or two names.
    is_short = written.weekday is None or len(after.split()) <= 3
    return bool(day and day <= today and is_short and BYLINE.match(after))


def posting_day(page: Lines, stamps: Iterable[WrittenDate], capture: Capture) -> date | None:
    """Return when the page was posted, by its words, else its markup, else its address."""
    for written in stamps:
        if written.year and not REVISED.search(page.before(written.start)):
            return written.in_year(written.year)
    in_address = MONTH_IN_ADDRESS.search(capture.url)
    month = f"{in_address[1]}-{in_address[2]}-01" if in_address else ""
    with suppress(ValueError):
        return date.fromisoformat(capture.published or month)
    return None
