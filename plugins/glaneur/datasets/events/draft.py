"""Drafts a page's event by rules alone, before any model is asked."""

from dataclasses import dataclass, field

from glaneur.capture.words import squeeze
from glaneur.datasets.events import places, presentation, prices, schedule, schema_org
from glaneur.datasets.events.own_date import own_date
from glaneur.datasets.events.schedule import Sitting
from glaneur.extract.page_text import PageText
from glaneur.extract.quotes import Stated
from glaneur.extract.reading import flag
from glaneur.language import _


@dataclass
class Draft:
    title: Stated | None
    sittings: list[Sitting]
    place: dict[str, Stated]
    price: dict[str, Stated]
    details: dict[str, Stated]
    sure: set[str] = field(default_factory=set)
    """The questions whose answer comes from a label, or from structured data that the page bears out."""
    doubts: list[str] = field(default_factory=list)

    @property
    def settled(self) -> bool:
        return {"date", "time", "venue"} <= self.sure and self.title is not None


def draft_of(page: PageText) -> Draft:
    events = schema_org.own_events(page)
    event = events[0] if events else {}
    own = own_date(page)
    written = schedule.sittings(page, own) if own else []
    marked = [sitting for one in events if (sitting := schema_org.sitting(page, one))]
    draft = Draft(presentation.title(page, event), written, {}, {}, presentation.details(page, event))
    if events and not marked and written:
        draft.doubts.append(flag("start_date", _("the page's structured data gives another day")))
    if marked:
        draft.sittings = _completed(page, marked, written)
        timed = not page.times or all("start_time" in one for one in marked)
        draft.sure |= {"date", "time"} if timed else {"date"}
    _locate(page, draft, schema_org.place(page, event), page.row(own.start) if own else page.heading_row)
    draft.price = _price(prices.from_text(page, len(draft.sittings) > 1), prices.from_offers(event))
    return draft


def _price(shown: dict[str, Stated], offered: dict[str, Stated]) -> dict[str, Stated]:
    """Choose between the price in the text and that of the structured data.

    The text wins. Offers that agree with it may still say which dollar it means.
    """
    if shown and "currency" in offered and shown["price_min"].value == offered["price_min"].value:
        return shown if shown["currency"].value else shown | {"currency": offered["currency"]}
    return shown or offered


def _completed(page: PageText, marked: list[Sitting], written: list[Sitting]) -> list[Sitting]:
    """Add what the text gives and the structured data lacks: a time, or further sittings."""
    days = {one["start_date"].value for one in marked}
    if len(marked) == 1 and "start_time" not in marked[0]:
        same_day = [one for one in page.dates if str(page.day(one)) in days]
        found = schedule.sittings(page, same_day[0]) if same_day else []
        marked = [one | marked[0] for one in found if one["start_date"].value in days] or marked
    ranged = any("end_date" in one for one in marked)
    if len(written) > len(marked) and not ranged and days & {one["start_date"].value for one in written}:
        return marked + [one for one in written if one["start_date"].value not in days]
    return marked


def _locate(page: PageText, draft: Draft, marked: dict[str, Stated], date_row: int) -> None:
    written, labelled = places.from_text(page, date_row)
    if moved := places.moved(page):
        draft.place = {name: one for name, one in marked.items() if name == "city"} | moved
    elif "venue" in marked:
        venue = marked["venue"].value
        contradicted = labelled and squeeze(venue) not in squeeze(page.capture.whole)
        draft.place = written if contradicted else places.around(page, venue) | marked
        draft.sure |= set() if contradicted else {"venue"}
    else:
        draft.place = written | marked
        # The connector's venue completes structured data as well as the page's would.
        draft.sure |= {"venue"} if labelled or (not written and page.context.declared.get("venue")) else set()
