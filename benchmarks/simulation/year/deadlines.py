"""By which night a change must be published."""

from .truth import Event

WEEK = 7
# A source's absence is its word only after three listings.
FURTHER_LISTINGS = 2


def is_in_last_week(event: Event, index: int) -> bool:
    """Return whether a version came in the week before the day that the collector then believed."""
    return bool(index) and 0 <= event.versions[index - 1].state.day - event.versions[index].night < WEEK


def deadline(event: Event, index: int) -> int:
    """Return the night for a version: within a week, and at once in the event's last week.

    A file is imported as it comes. Nights on which the page cannot be read do not count.
    """
    version, show = event.versions[index], event.show
    if show.source.is_partner:
        return version.night
    due = version.night + WEEK - 1
    believed = event.versions[index - 1].state.day
    if index and believed >= version.night:
        due = min(due, max(version.night, believed - WEEK + 1))
    if not version.state.listed:
        due += FURTHER_LISTINGS
    for night in sorted(show.unreadable):
        due += version.night <= night <= due
    return due
