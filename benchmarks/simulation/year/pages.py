"""The French pages of the venues and of the agenda."""

import json
from collections.abc import Sequence

from babel.dates import format_date

from ..serving import date_of
from .truth import TOWN, Show, Source, State

NOTICES = {"scheduled": "", "cancelled": "ANNULÉ", "postponed": "REPORTÉ"}
CLEARED_AFTER = 3


def french(day: int, pattern: str = "EEEE d MMMM y") -> str:
    return format_date(date_of(day), pattern, locale="fr")


def hour(time: str) -> str:
    return time.replace(":", "h")


def on_page(show: Show, night: int) -> list[State]:
    """Return the sittings that a venue's page shows: none if it has been removed."""
    if not show.events[-1].state.listed:
        return []
    states = [event.state for event in show.events if event.state.listed]
    if show.kind in ("next session", "edition"):
        return states[-1:]
    # Every other page takes off its sittings as they pass.
    if show.kind == "rolling" or show.number % 2:
        return [state for state in states if not state.is_over(night)] or states[-1:]
    return states


def is_listed(show: Show, night: int) -> bool:
    awaits_edition = show.kind == "edition"
    return any(awaits_edition or not state.is_over(night - CLEARED_AFTER) for state in on_page(show, night))


def layout(title: str, content: str, site: str, head: str = "") -> str:
    return (
        f'<!doctype html><html lang="fr"><head><meta charset="utf-8"><title>{title} | {site}</title>{head}'
        f'</head><body><nav><a href="/">Accueil</a></nav><main><h1>{title}</h1>{content}</main></body></html>'
    )


def site_title(source: Source) -> str:
    return source.venue or f"Sortir à {TOWN}"


def listing(source: Source, cards: Sequence[tuple[str, str, State]]) -> str:
    items = "".join(
        f'<li class="show"><a href="{link}">{title}</a> {french(state.day) * source.dated_cards}</li>'
        for link, title, state in cards
    )
    return layout("Programme", f"<ul>{items}</ul>", site_title(source))


def event_page(site: Source, show: Show, states: Sequence[State]) -> str:
    says_until, is_lone = show.says_until and site is show.source, len(states) == 1
    notice = NOTICES[states[0].status] if is_lone else ""
    lines = [f"Jusqu'au {french(states[0].end)}"] if says_until else [sitting(one, is_lone) for one in states]
    lines += [f"Lieu : {show.source.venue}, {TOWN}"]
    lines += [f"Tarif : {price} €"] if (price := states[-1].price) else []
    lines += ["Réservez vos places à la billetterie."]
    data = json.dumps([structured(show, state) for state in states], ensure_ascii=False)
    return layout(
        f"{notice} - {show.title}" if notice else show.title,
        "".join(f"<p>{line}</p>" for line in lines),
        site_title(site),
        "" if says_until else f'<script type="application/ld+json">{data}</script>',
    )


def sitting(state: State, is_lone: bool) -> str:
    if state.time is None:
        return f"Du {french(state.day)} au {french(state.end)}"
    notice = "" if is_lone else NOTICES[state.status]
    return f"Le {french(state.day)} à {hour(state.time)}{notice and f' - {notice}'}"


def structured(show: Show, state: State) -> dict[str, object]:
    data: dict[str, object] = {
        "@context": "https://schema.org",
        "@type": "Event",
        "name": show.title,
        "startDate": f"{date_of(state.day)}T{state.time}" if state.time else str(date_of(state.day)),
        "eventStatus": f"https://schema.org/Event{state.status.capitalize()}",
        "location": {"@type": "Place", "name": show.source.venue, "address": {"addressLocality": TOWN}},
    }
    return data if state.last_day is None else data | {"endDate": str(date_of(state.last_day))}


def unreadable_page(show: Show, night: int) -> str:
    kind, site = show.unreadable[night], site_title(show.source)
    if kind == "empty shell":
        return layout("Programme", '<p>Chargement…</p><div id="app"></div>', site)
    content = "<p>En raison d'une forte affluence, vous êtes dans une file d'attente.</p>"
    if kind != "waiting room":
        content += f"<p>Le {french(night)} à 04h00</p>"
    return layout("Merci de patienter", content, site)
