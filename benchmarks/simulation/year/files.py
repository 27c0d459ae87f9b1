"""The calendar feed, and the files that partners send."""

from collections.abc import Iterator

from ..serving import date_of
from .pages import french, hour
from .programme import month_of
from .truth import TOWN, Event, Show, Source, State

KEPT_IN_FEED = 14
KEPT_IN_FILE = 340


def calendar(source: Source, night: int) -> str:
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Simulation//FR"]
    for show in source.shows:
        last = show.events[-1].state
        if last.listed and not last.is_over(night - KEPT_IN_FEED):
            lines += series(show, night) if show.kind == "series" else component(show, last, night)
    return "\r\n".join([*lines, "END:VCALENDAR", ""])


def series(show: Show, night: int) -> Iterator[str]:
    """Write a rule and its exceptions. A new time for the rule is also that of its past days."""
    moves = [one for event in show.events for one in event.versions if one.cause.startswith("series moved")]
    first = show.events[0].versions[0].state
    time = max(moves, key=lambda one: one.night).state.time if moves else first.time
    planned = {event: State(event.versions[0].state.day, time) for event in show.events}
    removed = [f"EXDATE;{moment(planned[event])}" for event in show.events if not event.state.listed]
    yield from component(
        show, State(first.day, time), night, f"RRULE:FREQ=WEEKLY;COUNT={len(planned)}", *removed
    )
    for event, plan in planned.items():
        is_exception = any(one not in moves for one in event.versions[1:])
        if event.state.listed and is_exception:
            yield from component(show, event.state, night, f"RECURRENCE-ID;{moment(plan)}")


def component(show: Show, state: State, night: int, *more: str) -> list[str]:
    return [
        "BEGIN:VEVENT",
        f"UID:{show.number}@calendar.example",
        f"DTSTAMP:{date_of(night):%Y%m%d}T000000Z",
        f"DTSTART;{moment(state)}",
        f"SUMMARY:{show.title}",
        f"LOCATION:{show.source.venue}\\, {TOWN}",
        f"STATUS:{'CANCELLED' if state.status == 'cancelled' else 'CONFIRMED'}",
        *more,
        "END:VEVENT",
    ]


def moment(state: State) -> str:
    return f"TZID=Europe/Paris:{date_of(state.day):%Y%m%d}T{(state.time or '').replace(':', '')}00"


def partner_file(source: Source, month: int, night: int, market_venue: str) -> str:
    """Write a month's file, whose ids are positions, or the season's, which has no ids and no years."""
    is_monthly = source.kind == "monthly files"
    events = [
        event
        for event in sorted(source.events, key=lambda event: event.state.day)
        if (month_of(event.state.day) == month if is_monthly else event.state.end > night - KEPT_IN_FILE)
    ]
    rows = [cells for event in events if (cells := row(event, night, market_venue))]
    header = ["titre", "date", "heure", "lieu", "commune", "tarif", "statut"]
    if is_monthly:
        header, rows = ["id", *header], [[str(number), *cells] for number, cells in enumerate(rows, 1)]
    return "".join(";".join(cells) + "\n" for cells in (header, *rows))


def row(event: Event, night: int, market_venue: str) -> list[str] | None:
    show, state = event.show, event.state
    title, time, status = show.title, hour(state.time or ""), ("", "Confirmé", "Non annulé")[show.number % 3]
    if not state.listed:
        if event.versions[-1].cause == "drafted":
            status = ("Brouillon", "Privé")[show.number % 2]
        elif show.number % 3:
            return None
        else:
            status = "Supprimé"
    elif state.status == "cancelled":
        title, time, status = (
            (f"ANNULÉ - {title}", time, ""),
            (title, time, "Annulé"),
            (title, time, "Annulation"),
            (title, "Cancelled", ""),
        )[0 if show.kind == "notice" else show.number % 4]
    if night in show.unreadable:
        day = "#VALEUR!"
    elif state.last_day is not None:
        day = f"du {french(state.day, 'd MMMM y')} au {french(state.last_day, 'd MMMM y')}"
    else:
        day = french(state.day, "dd/MM/y" if show.source.kind == "monthly files" else "d MMMM")
    venue = market_venue if show.kind == "notice" else show.source.venue
    return [title, day, time, venue, TOWN, f"{state.price} €" if state.price else "", status]
