"""Keeps an event coherent when a person corrects some of its fields."""

from typing import Any

from glaneur.extract.reading import Fields
from glaneur.messages import Message

PRICES = {"price_min", "price_max", "is_free"}
LATEST_NIGHT = "09:00"
"""An end before the start, and before this hour, is the next morning's."""


def implied(event: Fields, corrected: Fields) -> Fields:
    """Return the values that must change with the corrected ones. What can no longer be true is unknown."""
    values = _prices(event, corrected) | _moments(event, corrected)
    return {name: one for name, one in values.items() if name not in corrected and one != event.get(name)}


def objection(event: Fields, field: str, value: Any) -> Message | None:
    """Return why a correction cannot be, where nothing that it implies would mend it."""
    new = {**event, field: value}
    if field in ("start_date", "end_date") and (new.get("end_date") or "9") < new["start_date"]:
        return Message(
            "ends_before_it_starts",
            "The event would start on {start} and end on {end}. Correct its other day first.",
            start=new["start_date"],
            end=new["end_date"],
        )
    if field == "end_time" and _ends_too_early(new):
        return Message(
            "ends_before_its_time",
            "The event would start at {start} and end at {end}. Correct its start first.",
            start=new["start_time"],
            end=value,
        )
    return None


def _prices(event: Fields, corrected: Fields) -> dict[str, Any]:
    if all(corrected[name] == event.get(name) for name in PRICES & corrected.keys()):
        return {}
    low, high = (corrected.get(name, event.get(name)) for name in ("price_min", "price_max"))
    if corrected.keys().isdisjoint(("price_min", "price_max")):
        low, high = (0, 0) if corrected["is_free"] else (low, high) if high or low else (None, None)
    elif "price_max" not in corrected and high is not None:
        has_one_price = event.get("price_min") == high
        high = low if has_one_price else max(low or 0, high)
    elif "price_min" not in corrected and low is not None and high is not None:
        low = min(low, high)
    is_free = None if low is None and high is None else not (low or high)
    return {"price_min": low, "price_max": high, "is_free": is_free, "price_text": None}


def _moments(event: Fields, corrected: Fields) -> dict[str, Any]:
    new, values = {**event, **corrected}, dict[str, Any]()
    if "start_date" in corrected and (new.get("end_date") or "9") < new["start_date"]:
        new["end_date"] = values["end_date"] = None
    if "start_time" in corrected and (_ends_too_early(new) or not new["start_time"]):
        values["end_time"] = None
    return values


def _ends_too_early(event: Fields) -> bool:
    start, end = event.get("start_time"), event.get("end_time")
    return bool(start and end and not event.get("end_date") and LATEST_NIGHT <= end <= start)
