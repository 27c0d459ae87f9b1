"""What a page's structured data says of its event, where the visible text does not contradict it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time
from typing import Any
from zoneinfo import ZoneInfo

from glaneur.capture.markup import absolute
from glaneur.capture.structured import listed, types_of
from glaneur.capture.words import squeeze
from glaneur.datasets.events import hours
from glaneur.datasets.events.addresses import find_address
from glaneur.datasets.events.schedule import Sitting
from glaneur.extract.page_text import PageText
from glaneur.extract.quotes import Stated

Thing = dict[str, Any]

STAMP = re.compile(r"(\d{4})-(\d\d?)-(\d\d?)(?:[T ](\d\d?):(\d\d))?")
PLACEHOLDER = re.compile(r"(?:event )?(?:location|venue)|lieu|tb[acd]|n/a|none|null|\W*", re.I)
STATUSES = {"EventCancelled": "cancelled", "EventPostponed": "postponed", "SoldOut": "sold_out"}
ADDRESS_FIELDS = {"address": "streetAddress", "postcode": "postalCode", "city": "addressLocality"}


def own_events(page: PageText) -> list[Thing]:
    """Return the events that the page is about, as opposed to those that it advertises."""
    events = [event for event in _events(page.capture.structured) if text_of(event.get("name"))]
    headings = [words for text in (page.capture.heading, page.capture.title) if (words := squeeze(text))]
    names = {squeeze(text_of(event["name"])) for event in events}
    own = {
        name for name in names if not headings or any(name in words or words in name for words in headings)
    }
    if not own and len(names) == 1:
        own = {name for name in names if name in squeeze("".join(page.lines[: page.heading_row + 6]))}
    return [event for event in events if squeeze(text_of(event["name"])) in own]


def text_of(value: Any, key: str = "name") -> str:
    first = next(iter(listed(value)), None)
    first = first.get(key) if isinstance(first, dict) else first
    return str(first) if isinstance(first, str | int | float) and not isinstance(first, bool) else ""


def stated(value: Any, quote: object = None) -> Stated:
    return Stated(value, str(quote or value), "structured")


def sitting(page: PageText, event: Thing) -> Sitting:
    """Return the event's days and times, less those that the page contradicts."""
    start, end = text_of(event.get("startDate")), text_of(event.get("endDate"))
    shown = {one.at for one in hours.starts(page, page.times)}
    options = _moments(start, page.context.timezone)
    day, at = next(
        (option for option in options if option[1] in shown), options[-1] if options else (None, None)
    )
    days = {(one.day, one.month): one.year for one in page.dates if not page.is_stamp(one)}
    if not day or (days and days.get((day.day, day.month), 0) not in (None, day.year)):
        return {}
    found = {"start_date": stated(day.isoformat(), start)}
    timed = at is not None and (at in shown or (not shown and at != time(0)))
    if timed:
        found["start_time"] = stated(f"{at:%H:%M}", start)
    ends = _moments(end, page.context.timezone)
    last, until = ends[min(options.index((day, at)), len(ends) - 1)] if ends else (None, None)
    overnight = bool(last and at and until and (last - day).days == 1 and until < at)
    if last and last > day and not overnight:
        found["end_date"] = stated(last.isoformat(), end)
    endings = {one.until or one.at for one in page.times}
    if timed and until not in (None, at, time(23, 59)) and (until in endings or not endings):
        found["end_time"] = stated(f"{until:%H:%M}", end)
    for flag in (event.get("eventStatus"), text_of(event.get("offers"), "availability")):
        if status := STATUSES.get(text_of(flag).rpartition("/")[2]):
            found.setdefault("status", stated(status, text_of(flag)))
    return found


def place(page: PageText, event: Thing) -> dict[str, Stated]:
    places = [
        one
        for one in listed(event.get("location"))
        if not isinstance(one, dict) or "VirtualLocation" not in types_of(one)
    ]
    location: Any = next(iter(places), {})
    if not isinstance(location, dict):
        location = {"name": text_of(location)}
    if reference := location.get("@id"):
        location = (
            next((one for one in page.capture.structured if one.get("@id") == reference), {}) | location
        )
    return located(location)


def located(location: Thing) -> dict[str, Stated]:
    address = next(iter(listed(location.get("address"))), None)
    values: dict[str, Any] = {"venue": text_of(location), "address": text_of(address, "streetAddress")}
    if isinstance(address, dict):
        values |= {name: text_of(address.get(key)) for name, key in ADDRESS_FIELDS.items()}
    for name, limit in (("latitude", 90), ("longitude", 180)):
        with suppress(ValueError):
            degrees = float(text_of(location.get("geo"), name))
            values[name] = degrees if abs(degrees) <= limit else None
    if PLACEHOLDER.fullmatch(values["venue"]):
        del values["venue"]
    # Addresses are often given whole, as one line.
    spelled = {name: stated(one.value, one.quote) for name, one in find_address(values["address"]).items()}
    return spelled | {name: stated(value) for name, value in values.items() if value}


def addresses(page: PageText, value: Any) -> list[str]:
    return [url for one in listed(value) if (url := absolute(text_of(one, "url"), page.capture.url))]


def _events(value: Any) -> Iterator[Thing]:
    for thing in listed(value):
        if isinstance(thing, dict):
            is_event = any(kind.endswith(("Event", "Festival", "EventSeries")) for kind in types_of(thing))
            if is_event and thing.get("startDate"):
                yield thing
            for key in ("subEvent", "mainEntity", "event", "about"):
                yield from _events(thing.get(key))


def _moments(stamp: str, timezone: str | None) -> list[tuple[date, time | None]]:
    """Return the days and times that a stamp may mean.

    Offsets are often wrong, so a stamp means what it spells. One in UTC may also mean what it should.
    """
    found: list[tuple[date, time | None]] = []
    with suppress(ValueError, OverflowError):
        if parts := STAMP.match(stamp):
            day = date(*map(int, parts.groups()[:3]))
            found.append((day, time(int(parts[4]), int(parts[5])) if parts[4] else None))
            if parts[4] and stamp.endswith(("Z", "+00:00", "+0000")):
                local = datetime.fromisoformat(stamp).astimezone(ZoneInfo(timezone)) if timezone else None
                found.append(
                    (local.date(), local.time().replace(second=0, microsecond=0)) if local else (day, None)
                )
    return found
