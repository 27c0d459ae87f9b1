"""Flags what a person should look at: values left null, and those that the page itself contradicts."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date, timedelta

from glaneur.datasets.events import hours, notices
from glaneur.datasets.events.draft import Draft
from glaneur.datasets.events.prices import SAYS_FREE
from glaneur.extract.page_text import PageText
from glaneur.extract.reading import Record, flag
from glaneur.language import _

# Further than this, the same day of another year is nearly as likely.
SURE_OF_THE_YEAR = timedelta(days=150)


def flagged(page: PageText, draft: Draft, records: Iterable[Record]) -> tuple[Record, ...]:
    of_all = (*_of_the_page(page, draft), *draft.doubts)
    has_times = bool(hours.starts(page, page.times))

    def doubts(record: Record) -> Iterator[str]:
        yield from _of_the_day(page, record)
        if has_times and not record.fields["start_time"] and not record.fields["end_date"]:
            yield flag("start_time", _("the page has times, and none is clearly the start"))
        yield from of_all

    return tuple(replace(record, flags=tuple(doubts(record))) for record in records)


def _of_the_day(page: PageText, record: Record) -> Iterator[str]:
    day = date.fromisoformat(record.fields["start_date"])
    mentions = [one for one in page.dates if (one.day, one.month) == (day.day, day.month)]
    weekdays = {one.weekday for one in mentions} - {None}
    if weekdays and day.weekday() not in weekdays:
        yield flag("start_date", _("the page gives another weekday for this day"))
    guessed = record.evidence["start_date"]["from"] == "text" and not weekdays and not page.posted_on
    far = abs(day - page.context.fetched_at.date()) > SURE_OF_THE_YEAR
    if guessed and far and str(day.year) not in page.capture.whole and not any(one.year for one in mentions):
        yield flag("start_date", _("the page gives no year, and another is nearly as likely"))


def _of_the_page(page: PageText, draft: Draft) -> Iterator[str]:
    if not draft.price and (page.amounts or SAYS_FREE.search(page.folded)):
        yield flag("price_min", _("the page speaks of prices, and none is clearly that of entry"))
    unassigned = len(draft.sittings) > 1 and not any("status" in sitting for sitting in draft.sittings)
    if unassigned and (notice := notices.of_the_page(page)):
        yield f"status: the page says {notice['status'].quote!r}, and not of which sitting"
