"""Events as one schema.org graph, in JSON-LD."""

import json
from collections.abc import Iterable
from typing import Any, TextIO

from glaneur.datasets.events.exports.span import page_of, span, web_address
from glaneur.extract.reading import Fields

SCHEMA = "https://schema.org"
STATUSES = {"cancelled": "EventCancelled", "withdrawn": "EventCancelled", "postponed": "EventPostponed"}


def write_graph(events: Iterable[Fields], out: TextIO) -> None:
    out.write(f'{{"@context": "{SCHEMA}", "@graph": [')
    for number, event in enumerate(events):
        # Escaped, since this is meant to be pasted into a page's script element.
        text = json.dumps(_event(event), ensure_ascii=False).replace("<", "\\u003c")
        out.write(f"{',' if number else ''}\n{text}")
    out.write("\n]}\n")


def _event(event: Fields) -> dict[str, Any] | None:
    start, end = span(event)
    return _thing(
        "Event",
        **{"@id": f"urn:uuid:{event['id']}"},
        identifier=event["id"],
        name=event["title"],
        startDate=start.isoformat(),
        endDate=end and end.isoformat(),
        eventStatus=f"{SCHEMA}/{STATUSES.get(event['status'], 'EventScheduled')}",
        description=event["description"],
        keywords=event["category"],
        audience=_thing("Audience", audienceType=event["audience"]),
        location=_place(event),
        isAccessibleForFree=event["is_free"],
        offers=_offer(event),
        image=web_address(event["image"]),
        url=page_of(event),
        flags=event.get("flags") or [],
    )


def _place(event: Fields) -> dict[str, Any] | None:
    address = _thing(
        "PostalAddress",
        streetAddress=event["address"],
        postalCode=event["postcode"],
        addressLocality=event["city"],
    )
    geo = _thing("GeoCoordinates", latitude=event["latitude"], longitude=event["longitude"])
    return _thing("Place", name=event["venue"], address=address, geo=geo)


def _offer(event: Fields) -> dict[str, Any] | None:
    low, high = event["price_min"], event["price_max"]
    terms = {
        "priceCurrency": None if low is None else event["currency"],
        "url": web_address(event["booking_url"]),
        "availability": f"{SCHEMA}/SoldOut" if event["status"] == "sold_out" else None,
    }
    if high not in (None, low):
        return _thing("AggregateOffer", lowPrice=low, highPrice=high, **terms)
    return _thing("Offer", price=low, **terms)


def _thing(kind: str, **properties: Any) -> dict[str, Any] | None:
    known = {name: value for name, value in properties.items() if value is not None}
    return {"@type": kind, **known} if known else None
