"""Chooses each field of one event, and makes its records."""

from dataclasses import dataclass
from functools import cached_property

from glaneur.datasets.events import places, presentation, prices, schema_org, titles, when
from glaneur.datasets.events.ballot import Ballot
from glaneur.datasets.events.home import PLACE_FIELDS, Home
from glaneur.datasets.events.recurring import repeated
from glaneur.datasets.events.schedule import Sitting
from glaneur.datasets.events.schema import DEFAULTS
from glaneur.datasets.events.schema_org import Thing
from glaneur.datasets.events.status import with_status
from glaneur.extract.passage import Passage
from glaneur.extract.quotes import Stated, declared, record
from glaneur.extract.reading import Record
from glaneur.language import _


@dataclass(frozen=True)
class Opening:
    """What a page says before its several events, of them all. Each part is read once, if it is needed."""

    passage: Passage
    home: Home

    @cached_property
    def period(self) -> list[tuple[str, str]]:
        ranges = [one for one in when.sittings(self.passage, [], Ballot()) if "end_date" in one]
        return [(one["start_date"].value, one["end_date"].value) for one in ranges[:1]]

    @cached_property
    def place(self) -> places.Place:
        return places.place(self.passage, self.passage.heading_row, {}, self.home, Ballot())

    @cached_property
    def price(self) -> dict[str, Stated]:
        return prices.price(self.passage, {}, False, Ballot())


def records_of(
    passage: Passage, events: list[Thing], opening: Opening, home: Home, ballot: Ballot
) -> list[Record]:
    """Return an event's records."""
    page, event = passage.page, events[0] if events else {}
    marked = [sitting for one in events if (sitting := schema_org.sitting(page, one))]
    written = when.sittings(passage, marked, ballot)
    if events and not marked and not ballot.hears("start_date"):
        ballot.doubt("start_date", _("the page's structured data gives another day"))
    sittings, flags = repeated(page, written, passage.rows)
    if sittings and not written and opening.passage.rows:
        # Several weekly events may share the period that heads them.
        sittings = [
            one for one in sittings if all(a <= one["start_date"].value <= b for a, b in opening.period)
        ]
    if not sittings or not (title := titles.title(passage, event, ballot)):
        return []
    at = page.text.find(sittings[0]["start_date"].quote, passage.start, passage.end)
    date_row = page.row(at) if at >= 0 else passage.heading_row
    place = places.place(passage, date_row, schema_org.place(page, event), home, ballot)
    price = prices.price(passage, event, len(written) > 1, ballot)
    if opening.passage.rows and not ballot.decides("venue"):
        place = place if "venue" in place else opening.place | place
        price = price or opening.price
    shared = {name: one for name, one in declared(page.context).items() if name not in PLACE_FIELDS}
    # The stops of a tour share the page's description and picture.
    described = Passage.whole(page) if title.value in page.capture.heading else passage
    shared |= presentation.details(described, event, title.value) | price | place | {"title": title}
    made = []
    for sitting in with_status(passage, sittings, len(written) < 2, ballot):
        one = record(DEFAULTS, shared | _with_opening_hours(sitting))
        made.append(Record(one.fields, one.evidence, (*ballot.flags(one.fields["start_date"]), *flags)))
    return made


def _with_opening_hours(sitting: Sitting) -> Sitting:
    if "end_date" in sitting and "end_time" in sitting and "opening_hours" not in sitting:
        start, end = sitting["start_time"], sitting["end_time"]
        return sitting | {"opening_hours": Stated(f"{start.value}-{end.value}", end.quote, end.source)}
    return sitting
