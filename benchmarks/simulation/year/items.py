"""Reads an exported item in the truth's terms, and finds the event that it speaks of."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from ..serving import FIRST_NIGHT, date_of
from .truth import Event, Show, State

Item = Mapping[str, Any]
FACTS = ("title", "start_date", "start_time", "end_date", "status", "price_min", "venue")


def day_of(item: Item) -> int:
    return (date.fromisoformat(item["start_date"]) - FIRST_NIGHT.date()).days


def is_live(item: Item) -> bool:
    return bool(item["status"] != "withdrawn")


def facts(item: Item) -> tuple[Any, ...]:
    return tuple(item[name] for name in FACTS)


def bare_title(item: Item) -> str:
    """Leave out a notice such as "ANNULÉ - "."""
    return str(item["title"]).rpartition(" - ")[2]


def event_of(item: Item, shows: list[Show]) -> Event | None:
    """Return the event of these namesakes that has been on the item's day. A range has no namesake range."""
    for show in shows:
        for event in show.events:
            if event.state.last_day is not None and item["end_date"]:
                return event
    days = ((event, one.state.day) for show in shows[::-1] for event in show.events for one in event.versions)
    return next((event for event, day in days if day == day_of(item)), None)


def tells(item: Item, state: State, title: str) -> bool:
    """Return whether the item says what a source does."""
    if not state.listed:
        return not is_live(item) or item["status"] == state.status == "cancelled"
    end = None if state.last_day is None else str(date_of(state.last_day))
    # "Cancelled" may have taken the place of the time.
    times = (state.time, None) if state.status == "cancelled" else (state.time,)
    return (
        (day_of(item), item["end_date"], item["status"]) == (state.day, end, state.status)
        and (item["start_time"] and item["start_time"][:5]) in times
        and item["price_min"] == state.price
        and (item["title"] == title or state.status != "scheduled")
    )


def describe_state(state: State) -> str:
    end = None if state.last_day is None else f"to day {state.last_day}"
    words = (f"day {state.day}", state.time, end, f"{state.price} €" if state.price else None, state.status)
    return " ".join(filter(None, words)) + ", unlisted" * (not state.listed)


def describe_item(item: Item) -> str:
    end = item["end_date"] and f"to day {day_of({'start_date': item['end_date']})}"
    price = item["price_min"] and f"{item['price_min']:g} €"
    sites = ", ".join(sorted(source["site"] for source in item["sources"]))
    words = (item["id"][:8], f'"{item["title"]}"', f"day {day_of(item)}", item["start_time"], end, price)
    return " ".join(filter(None, (*words, item["status"], f"[{sites}]")))
