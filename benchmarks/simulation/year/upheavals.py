"""What happens to a whole source. Like a change, each returns whether it applied."""

from collections.abc import Callable
from random import Random

from .changes import is_rested
from .programme import Programme, month_of, send_file
from .truth import Addresses, Show, Source, State

REDIRECTS_LAST = 30
Upheaval = Callable[[Source, int, Programme], bool]


def change_addresses(source: Source, night: int, programme: Programme) -> bool:
    old, count = source.addresses[-1], len(source.addresses)
    if source.kind not in ("venue", "agenda") or (old.since and night < old.since + REDIRECTS_LAST + 10):
        return False
    if programme.random.random() < 0.5:
        new = Addresses(night, old.host, f"saison-{count}")
    else:
        new = Addresses(night, f"{source.name}-{count}.example", old.folder)
    source.addresses.append(new)
    source.story.append((night, f"moves to {new.host}/{new.folder}, with 301s for {REDIRECTS_LAST} nights"))
    return True


def follow_host(source: Source, night: int, random: Random) -> None:
    """The operator gives the connector the new host, at the latest before the old one is switched off."""
    now = source.addresses[-1]
    if source.connector_host != now.host and (
        random.random() < 0.1 or night == now.since + REDIRECTS_LAST - 1
    ):
        source.connector_host = now.host
        source.story.append((night, "its connector is given the new host"))


def rename_connector(source: Source, night: int, programme: Programme) -> bool:
    if source.is_partner:
        return False
    source.former_names.append(source.name)
    source.name = f"{source.former_names[0]}_{len(source.former_names) + 1}"
    source.story.append((night, f"its connector is renamed {source.name}"))
    return True


def stamp_links(source: Source, night: int, programme: Programme) -> bool:
    if source.kind != "venue" or any(one.stamps_links_from <= night for one in programme.sources):
        return False
    source.stamps_links_from = night
    source.story.append((night, "its links bear a fresh timestamp each night"))
    return True


def block_pages(source: Source, night: int, programme: Programme) -> bool:
    """Put a waiting room in the place of two pages, or empty one."""
    shows = [show for show in source.shows if may_be_blocked(show, night)]
    if source.kind != "venue" or len(shows) < 5:
        return False
    page = programme.random.choice(("waiting room", "waiting room with the day and hour", "empty shell"))
    nights = range(night, night + programme.random.randint(2, 8))
    for show in programme.random.sample(shows, 1 if page == "empty shell" else 2):
        show.unreadable |= dict.fromkeys(nights, page)
        show.story.append((night, f"its page is an unreadable {page} until night {nights[-1]}"))
    return True


def may_be_blocked(show: Show, night: int) -> bool:
    """A collector has had time to see all that the page said."""
    return (
        bool(show.upcoming(night)) and is_rested(show, night) and night - 7 > max(show.unreadable, default=-9)
    )


def add_draft(source: Source, night: int, programme: Programme) -> bool:
    if not source.is_partner or night in source.sent or not (day := day_in_file(source, night)):
        return False
    programme.new_show(source, "single", night).add(night, State(day, "17:00", 4, listed=False), "drafted")
    send_file(source, night, day)
    return True


def add_row(source: Source, night: int, programme: Programme) -> bool:
    """Send a file again with one more row, which shifts the ids of those after it."""
    if not source.is_partner or night in source.sent or not (day := day_in_file(source, night)):
        return False
    programme.new_show(source, "single", night).add(night, State(day, "10:00", 6), "announced")
    send_file(source, night, day)
    return True


def cancel_market_day(source: Source, night: int, programme: Programme) -> bool:
    """One partner calls off a day of what the other lists for the whole year."""
    if source.kind != "monthly files" or night in source.sent or not (day := day_in_file(source, night)):
        return False
    market = next(show for show in programme.shows if show.title.startswith("Marché"))
    if not market.upcoming(day + 1) or any(show.kind == "notice" for show in source.shows[-12:]):
        return False
    notice = programme.new_show(source, "notice", night, market.title)
    notice.add(night, State(day, None, status="cancelled"), "announced")
    market.story.append((night, f"{source.name} calls off day {day} alone"))
    send_file(source, night, day)
    return True


def day_in_file(source: Source, night: int) -> int | None:
    """Return a day to come in a month that the partner has sent."""
    months = {month_of(event.state.day) for event in source.events if event.state.last_day is None}
    return next((day for day in (night + 12, night + 4) if month_of(day) in months), None)


# How often each happens in a night, over all sources.
UPHEAVALS: dict[Upheaval, float] = {
    change_addresses: 0.014,
    rename_connector: 0.008,
    stamp_links: 0.02,
    block_pages: 0.05,
    add_draft: 0.02,
    add_row: 0.03,
    cancel_market_day: 0.01,
}
