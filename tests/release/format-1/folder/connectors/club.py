"""Assumes an iCalendar feed."""

from collections.abc import Iterator

from glaneur import Entry, Site, connector, icalendar


@connector(version=1, timezone="Europe/Paris")
def club(site: Site) -> Iterator[Entry]:
    yield from icalendar(site, "http://127.0.0.1:24715/calendar/ical/x/private-9f2c41d07be35a68/basic.ics")
