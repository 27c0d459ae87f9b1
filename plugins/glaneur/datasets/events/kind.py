"""Decides whether a page announces an event."""

from glaneur.capture.words import fold
from glaneur.datasets.events import notices, own_date
from glaneur.datasets.events.context_words import label, pattern
from glaneur.datasets.events.recurring import repeated
from glaneur.extract.dates import WrittenDate
from glaneur.extract.page_text import PageText
from glaneur.extract.passage import Passage
from glaneur.extract.ranking import DECIDES, Choice, total

CROWD = 10
UNCLEAR = 1.0
CLEAR = 2.0


def is_an_event(passage: Passage, is_marked_up: bool, said: float, weight: float) -> Choice[bool]:
    """Weigh the signs with what a model `said`, from -1 to 1. In doubt the page is kept, for a person."""
    odds = (max(score(passage), 0) + 3 if is_marked_up else score(passage)) + said * weight
    if not weight:
        return Choice(odds > -UNCLEAR, disputed=odds < 0)
    if weight >= DECIDES:
        return Choice(
            said > 0 or odds > (-UNCLEAR if said else UNCLEAR), disputed=said <= 0 or odds < UNCLEAR
        )
    # Only the signs of a clear event make up for a model of two minds, and none for its denial.
    margin = UNCLEAR if said else CLEAR
    return Choice(odds > -margin, disputed=said < 0 or odds < margin)


def score(passage: Passage) -> float:
    page, best = passage.page, own_date.own_date(passage)
    heading, notice = fold(page.capture.heading), _days_of_notice(page, best.value)
    days, days_of_page = ({(one.day, one.month) for one in dates} for dates in (passage.dates, page.dates))
    has_place = any(label("place.labels").search(page.before(page.offset(row))) for row in passage.rows[:60])
    signs = total(
        # A rule with a time, such as "every Tuesday at six", stands for a date.
        (5.5, not passage.dates and passage.times and repeated(page, [], passage.rows)[0]),
        (2.0, notices.of_the_page(page)),
        # What is posted before its day announces it, and what is posted after it reports.
        (1.3, notice > 1),
        (-1.3, notice < -1),
        (0.8, has_place or page.capture.places),
        (0.8, pattern("kind.occasions").search(page.folded)),
        (0.7, pattern("kind.addresses").search(fold(page.capture.url).replace("_", "-"))),
        (-4.5, pattern("kind.other_headings").match(heading.lstrip("[( "))),
        (-4.5, is_a_rubric(heading) and (len(days_of_page) != 1 or not passage.is_whole)),
        (-4.5, best.value and pattern("kind.other_sentences").search(_sentence(page, best.value))),
        (-2.5, len(days) > CROWD and not page.capture.structured),
        (-2.0, heading and heading == fold(page.capture.site_name)),
        # A week of opening hours.
        (-3.0, len(page.times) > CROWD and sum(bool(one.until) for one in page.times) > 4 * len(days)),
    )
    return -2.0 + min(best.score, 4.5) + signs


def _days_of_notice(page: PageText, written: WrittenDate | None) -> int:
    day = page.day(written.until or written) if written else None
    if not day or not page.posted_on:
        return 0
    days = (day - page.posted_on).days
    # An address gives only the month of a post.
    return 0 if page.posted_on.day == 1 and 0 < days < 31 else days


def _sentence(page: PageText, written: WrittenDate) -> str:
    before, after = page.before(written.start, 120), page.after(written.end, 120)
    return f"{before.rpartition('. ')[2]} {after.partition('. ')[0]}"


def is_a_rubric(heading: str) -> bool:
    """Return whether a folded heading names a part of a site, such as its diary, and no event."""
    rest = pattern("kind.rubrics", "merging.months", "context.small_words").sub("", heading)
    return bool(heading) and not any(map(str.isalpha, rest))
