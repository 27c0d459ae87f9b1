"""What a person should look at: values that were left null, and those that the page itself contradicts."""

from collections.abc import Iterator
from datetime import date, timedelta

from glaneur.datasets.events import hours, notices
from glaneur.datasets.events.draft import Draft
from glaneur.datasets.events.prices import SAYS_FREE
from glaneur.extract.page import Page
from glaneur.extract.reading import Fields, Record

# Further than this, the same day of another year is nearly as likely.
SURE_OF_THE_YEAR = timedelta(days=150)


def doubts(page: Page, draft: Draft, record: Record) -> tuple[str, ...]:
    return (*_of_the_day(page, record), *_of_the_nulls(page, draft, record.fields), *draft.doubts)


def _of_the_day(page: Page, record: Record) -> Iterator[str]:
    day = date.fromisoformat(record.fields["start_date"])
    mentions = [one for one in page.dates if (one.day, one.month) == (day.day, day.month)]
    weekdays = {one.weekday for one in mentions} - {None}
    if weekdays and day.weekday() not in weekdays:
        yield "start_date: the page gives another weekday for this day"
    guessed = record.evidence["start_date"]["from"] == "text" and not weekdays and not page.posted_on
    far = abs(day - page.context.fetched_at.date()) > SURE_OF_THE_YEAR
    if guessed and far and str(day.year) not in page.capture.whole and not any(one.year for one in mentions):
        yield "start_date: the page gives no year, and another is nearly as likely"


def _of_the_nulls(page: Page, draft: Draft, fields: Fields) -> Iterator[str]:
    if not fields["start_time"] and not fields["end_date"] and hours.starts(page, page.times):
        yield "start_time: the page has times, and none is clearly the start"
    if fields["price_min"] is None and (page.amounts or SAYS_FREE.search(page.folded)):
        yield "price_min: the page speaks of prices, and none is clearly that of entry"
    if len(draft.sittings) > 1 and (notice := notices.of_the_page(page)):
        stated = any("status" in sitting for sitting in draft.sittings)
        yield from [] if stated else [f"status: {notice['status'].quote!r} does not say of which sitting"]
