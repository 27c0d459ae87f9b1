"""What happens to a show. Each change returns whether it found anything to apply to.

A show rests for over a week between two changes, so a collector that looks weekly sees every one.
"""

from collections.abc import Callable
from dataclasses import replace
from random import Random
from typing import Any

from ..world import NEVER
from .programme import month_of, send_file
from .truth import Event, Show

REST = 9
Change = Callable[[Show, int, Random], bool]


def is_rested(show: Show, night: int) -> bool:
    return night >= show.touched + REST


def may_change(show: Show, night: int) -> bool:
    """Behind an unreadable page, only what is far off changes: the page is back before it takes place."""
    if show.kind == "notice" or night in show.source.sent or not is_rested(show, night):
        return False
    return night not in show.unreadable or all(one.state.day > night + 14 for one in show.upcoming(night))


def ahead(show: Show, night: int, status: str = "scheduled") -> list[Event]:
    return [one for one in show.upcoming(night) if one.state.day > night and one.state.status == status]


def alter(events: list[Event], night: int, cause: str, **values: Any) -> bool:
    for event in events:
        event.become(night, replace(event.state, **values), cause)
        event.show.touched = night
        send_file(event.show.source, night, event.state.day)
    return bool(events)


def one_of(events: list[Event], random: Random) -> list[Event]:
    return random.sample(events, min(1, len(events)))


def later(time: str | None) -> str:
    hour, minute = divmod(int((time or "")[:2]) * 60 + int((time or "")[3:]) + 30, 60)
    return f"{hour if hour < 23 else 18:02}:{minute:02}"


def move_time(show: Show, night: int, random: Random) -> bool:
    events = one_of(ahead(show, night), random) if show.kind not in ("exhibition", "rolling") else []
    return any(alter([one], night, "moved by 30 minutes", time=later(one.state.time)) for one in events)


def move_series(show: Show, night: int, random: Random) -> bool:
    events = show.upcoming(night) if show.kind in ("series", "rolling") else []
    if len(events) < 2 or len({one.state.time for one in events}) > 1:
        return False
    return alter(events, night, "series moved by 30 minutes", time=later(events[0].state.time))


def move_day(show: Show, night: int, random: Random) -> bool:
    if show.kind in ("exhibition", "rolling"):
        return False
    for event in one_of(ahead(show, night), random):
        steps = (-1, 1, 7, 21) if show.kind == "single" else (-1, 1)
        day = event.state.day + (step := random.choice(steps))
        # A sitting stays nearer to its first day than to any other's. Another month's file is another list.
        strays = show.kind != "single" and abs(day - event.versions[0].state.day) > 1
        leaves = show.source.kind == "monthly files" and month_of(day) != month_of(event.state.day)
        if day > night and not strays and not leaves:
            return alter([event], night, "moved by a day" if abs(step) == 1 else "moved by weeks", day=day)
    return False


def reprice(show: Show, night: int, random: Random) -> bool:
    events = show.upcoming(night)
    if not events or (price := events[0].state.price) is None:
        return False
    return alter(events, night, "new price", price=price + 2)


def cancel(show: Show, night: int, random: Random) -> bool:
    events = ahead(show, night) if show.kind != "exhibition" else []
    return alter(one_of(events, random), night, "cancelled", status="cancelled")


def reinstate(show: Show, night: int, random: Random) -> bool:
    # A copy of the cancellation would be a second source's word, which the first cannot take back.
    events = ahead(show, night, "cancelled") if not show.copying or show.copying.lag == NEVER else []
    return alter(one_of(events, random), night, "cancellation taken back", status="scheduled")


def postpone(show: Show, night: int, random: Random) -> bool:
    events = ahead(show, night) if show.kind == "single" and show.source.kind == "venue" else []
    return alter(
        [one for one in events if one.state.day < night + 30], night, "postponed", status="postponed"
    )


def set_new_date(show: Show, night: int, random: Random) -> bool:
    events = [
        one for one in show.upcoming(night) if one.state.status == "postponed" and one.state.day < night
    ]
    day = night + random.randint(20, 60)
    return alter(events, night, "new date after a postponement", day=day, status="scheduled")


def remove(show: Show, night: int, random: Random) -> bool:
    events = ahead(show, night)
    if len(events) != len(show.upcoming(night)) or not all(map(is_covered, events)):
        return False
    return alter(events, night, "removed", listed=False)


def remove_cancelled(show: Show, night: int, random: Random) -> bool:
    events = ahead(show, night, "cancelled") if show.kind == "single" else []
    return alter(list(filter(is_covered, events)), night, "removed once cancelled", listed=False)


def remove_sitting(show: Show, night: int, random: Random) -> bool:
    # Not the last: with a series' next date, that would look like a move.
    return alter(one_of(ahead(show, night)[:-1], random), night, "sitting removed", listed=False)


def is_covered(event: Event) -> bool:
    """Return whether a file without this row would still span its day."""
    source, day = event.show.source, event.state.day
    days = [
        one.state.day
        for one in source.events
        if one.state.listed and (source.kind != "monthly files" or month_of(one.state.day) == month_of(day))
    ]
    return not source.is_partner or min(days) < day < max(days)


def prolong(show: Show, night: int, random: Random) -> bool:
    events = show.upcoming(night) if show.kind == "exhibition" and show.source.kind == "venue" else []
    events = [one for one in events if one.state.end > night + REST and len(one.versions) < 3]
    return any(alter([one], night, "prolonged", last_day=one.state.end + 14) for one in events)


def say_until(show: Show, night: int, random: Random) -> bool:
    is_open = any(one.state.day < night for one in show.upcoming(night))
    if show.kind != "exhibition" or show.source.kind != "venue" or show.says_until or not is_open:
        return False
    show.says_until, show.touched = True, night
    show.story.append((night, 'its page now says only "Jusqu\'au"'))
    return True


def garble_row(show: Show, night: int, random: Random) -> bool:
    if not show.source.is_partner or not (events := ahead(show, night)):
        return False
    show.unreadable[night], show.touched = "garbled", night
    show.story.append((night, "its row's date cannot be read"))
    send_file(show.source, night, events[0].state.day)
    return True


# How often each happens in a night, over all sources.
CHANGES: dict[Change, float] = {
    move_time: 0.14,
    move_series: 0.05,
    move_day: 0.18,
    reprice: 0.08,
    cancel: 0.16,
    reinstate: 0.02,
    postpone: 0.04,
    set_new_date: 0.1,
    remove: 0.07,
    remove_cancelled: 0.05,
    remove_sitting: 0.04,
    prolong: 0.02,
    say_until: 0.05,
    garble_row: 0.02,
}
