"""Decides whether a page announces an event."""

from glaneur.capture.words import fold
from glaneur.datasets.events import notices, own_date
from glaneur.datasets.events.context_words import label, pattern
from glaneur.datasets.events.recurring import repeated
from glaneur.extract.passage import Passage
from glaneur.extract.ranking import DECIDES, Choice

CROWD = 10
UNCLEAR = 1.0
CLEAR = 2.0


def is_an_event(passage: Passage, is_marked_up: bool, said: float, weight: float) -> Choice[bool]:
    """Weigh the signs with what a model `said`, from -1 to 1. In doubt the page is kept, for a person."""
    signs = score(passage) + 4 * is_marked_up
    total = signs + said * weight
    if not weight:
        return Choice(total > -UNCLEAR, disputed=total < 0)
    if weight >= DECIDES:
        return Choice(said > 0 or total > UNCLEAR * (1 + 2 * said), disputed=said <= 0 or total < UNCLEAR)
    # Only the signs of a clear event make up for a model of two minds, and none for its denial.
    return Choice(
        total > (-UNCLEAR if said else -CLEAR),
        disputed=said < 0 or total < (UNCLEAR if said else CLEAR),
    )


def score(passage: Passage) -> float:
    page, best = passage.page, own_date.own_date(passage)
    heading = fold(page.capture.heading)
    sentence, notice = "", 0
    if best.value:
        day = page.day(best.value.until or best.value)
        notice = (day - page.posted_on).days if day and page.posted_on else 0
        # An address gives only the month of a post.
        notice = 0 if page.posted_on and page.posted_on.day == 1 and 0 < notice < 31 else notice
        before, after = page.before(best.value.start, 120), page.after(best.value.end, 120)
        sentence = f"{before.rpartition('. ')[2]} {after.partition('. ')[0]}"
    days = {(one.day, one.month) for one in passage.dates}
    has_place = any(label("place.labels").search(page.before(page.offset(row))) for row in passage.rows[:60])
    return (
        -2.0
        + min(best.score, 4.5)
        # A rule with a time, such as "every Tuesday at six", stands for a date.
        + 5.5 * bool(not passage.dates and passage.times and repeated(page, [], passage.rows)[0])
        + 0.8 * (has_place or bool(page.capture.places))
        + 0.8 * bool(pattern("kind.occasions").search(page.folded))
        # What is posted before its day announces it, and what is posted after it reports.
        + (1.3 if notice > 1 else -1.3 if notice < -1 else 0)
        + 2.0 * bool(notices.of_the_page(page))
        + 0.7 * bool(pattern("kind.addresses").search(fold(page.capture.url).replace("_", "-")))
        - 4.5 * bool(pattern("kind.other_headings").match(heading.lstrip("[( ")))
        - 4.5
        * is_a_rubric(heading)
        * (len({(one.day, one.month) for one in page.dates}) != 1 or not passage.is_whole)
        - 4.5 * bool(pattern("kind.other_sentences").search(sentence))
        - 2.5 * (len(days) > CROWD and not page.capture.structured)
        - 2.0 * (bool(heading) and heading == fold(page.capture.site_name))
        # A week of opening hours.
        - 3.0 * (len(page.times) > CROWD and sum(bool(one.until) for one in page.times) > 4 * len(days))
    )


def is_a_rubric(heading: str) -> bool:
    """Return whether a folded heading names a part of a site, such as its diary, and no event."""
    rest = pattern("kind.rubrics", "merging.months", "context.small_words").sub("", heading)
    return bool(heading) and not any(map(str.isalpha, rest))
