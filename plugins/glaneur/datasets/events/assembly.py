"""Chooses each field of one event, and makes its records."""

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


def records_of(
    passage: Passage, events: list[Thing], opening: Passage, home: Home, ballot: Ballot
) -> list[Record]:
    """Return an event's records. `opening` is what the page says before its several events, of them all."""
    page, event = passage.page, events[0] if events else {}
    marked = [sitting for one in events if (sitting := schema_org.sitting(page, one))]
    written = when.sittings(passage, marked, ballot)
    if events and not marked and not ballot.hears("start_date"):
        ballot.doubt("start_date", _("the page's structured data gives another day"))
    sittings, flags = repeated(page, written, passage.rows)
    if sittings and not written and opening.rows:
        # Several weekly events may share the period that heads them.
        period = [one for one in when.sittings(opening, [], Ballot()) if "end_date" in one][:1]
        limits = [(one["start_date"].value, one["end_date"].value) for one in period]
        sittings = [one for one in sittings if all(a <= one["start_date"].value <= b for a, b in limits)]
    if not sittings or not (title := titles.title(passage, event, ballot)):
        return []
    at = page.text.find(sittings[0]["start_date"].quote, passage.start, passage.end)
    date_row = page.row(at) if at >= 0 else passage.heading_row
    place = places.place(passage, date_row, schema_org.place(page, event), home, ballot)
    price = prices.price(passage, event, len(written) > 1, ballot)
    if opening.rows and not ballot.decides("venue"):
        place = (
            place
            if "venue" in place
            else places.place(opening, opening.heading_row, {}, home, Ballot()) | place
        )
        price = price or prices.price(opening, {}, False, Ballot())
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
