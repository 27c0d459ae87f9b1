"""The site's own place, which completes an event's where the two are the same."""

import re
from collections.abc import Iterator

from glaneur.capture.footer import EDITION
from glaneur.capture.heading import SEPARATOR
from glaneur.capture.structured import types_of
from glaneur.capture.words import fold, locate, squeeze
from glaneur.datasets.events import places, schema_org, towns
from glaneur.datasets.events.addresses import TOWN, find_address
from glaneur.datasets.events.own_date import own_date
from glaneur.datasets.events.places import Place
from glaneur.extract.page_text import PageText
from glaneur.extract.quotes import Stated, declared

PLACE_FIELDS = frozenset(("venue", "address", "postcode", "city", "latitude", "longitude"))
TOWN_HALL = re.compile(rf"(?i:\b(?:mairie|ville|commune) (?:de |d['’]))(?P<city>{TOWN})")
SERVES_ITS_TOWN = re.compile(r"^(?:stadt|gemeinde) |theques?\b|bibliothek")
SELLS_ENTRY = re.compile(r"\b(?:einlass|doors|the door|tickets|billetterie|reserver|prevente|portes)\b")
ROOM = re.compile(r"(?:la |le )?(?:(?:grande?|petite?) (?:salle|theatre|plateau)|foyer|studio|salle \d)")


def completed(page: PageText, found: Place) -> Place:
    """Add the site's own place where the event is there, and a town that is named with no address."""
    place = _with_the_sites(page, found)
    town = None if "city" in place else next(filter(None, _known_towns(page, place)), None)
    return place | ({"city": town} if town else {})


def _known_towns(page: PageText, place: Place) -> Iterator[Stated | None]:
    venue = str(place["venue"].value) if "venue" in place else ""
    yield towns.in_name(page, venue)
    yield towns.introduced(page, page.capture.heading)
    at = page.row(page.text.find(venue)) if venue and venue in page.text else None
    own = own_date(page)
    rows = [] if at is None else [at, at + 1, at + 2]
    yield from (towns.closing(page, line) for line in page.lines[at + 1 : at + 2]) if at is not None else ()
    rows += [page.row(own.start), page.row(own.start) + 1] if own else []
    yield from (towns.introduced(page, line[:300]) for row in rows for line in page.lines[row : row + 1])
    tags = page.lines[max(page.heading_row - 2, 0) : page.heading_row + 4]
    yield from (town for line in tags if (town := towns.introduced(page, line[:60])) and town.value == line)
    yield from (towns.introduced(page, part) for part in SEPARATOR.split(page.capture.title) if venue)
    # What a town hall announces is in its town, unless it says otherwise.
    for line in (page.capture.site_name, *page.capture.footer.split("\n")):
        if hall := TOWN_HALL.search(line):
            yield Stated(hall["city"], hall[0])
    site, seat = page.capture.site_name, find_address(page.capture.footer).get("city")
    yield seat if seat and SERVES_ITS_TOWN.search(fold(site)) and locate(seat.value, site) else None
    # A festival signs its pages with its dates and its town.
    for line in (page.lines[-1], *page.capture.footer.split("\n")):
        yield towns.introduced(page, line) if EDITION.search(line) else None


def _with_the_sites(page: PageText, found: Place) -> Place:
    """Complete a place with the site's own, where they agree.

    A street and coordinates go with their venue only. A connector's town is that of its whole site.
    """
    stated = {name: one for name, one in declared(page.context).items() if name in PLACE_FIELDS}
    own = _of_the_site(page) | stated
    if _differ(found, own, "city"):
        return found
    if "venue" in found and "venue" in own and ROOM.fullmatch(fold(found["venue"].value)):
        found = found | {"venue": own["venue"]} if places.is_a_venue(page) else found
    same_street = "address" in found and "address" in own and not _differ(found, own, "address")
    if "venue" in found:
        at_home = same_street or ("venue" in own and not _differ(found, own, "venue"))
    else:
        at_home = same_street or ("address" not in found and _hosts_its_events(page, own))
    if at_home:
        return own | found
    named = "city" in own and locate(str(own["city"].value), page.text)
    # An event that a venue moves elsewhere stays in its town.
    return (
        {"city": own["city"]} if "city" in stated or named or ("city" in own and places.moved(page)) else {}
    ) | found


def _differ(one: Place, other: Place, field: str) -> bool:
    if field not in one or field not in other:
        return False
    short, long = sorted((squeeze(str(place[field].value)) for place in (one, other)), key=len)
    return short[: 8 if field == "address" else None] not in long


def _of_the_site(page: PageText) -> Place:
    name, _, town = page.capture.site_name.partition(", ")
    place = {"city": Stated(town, page.capture.site_name)} if town and " " not in town else {}
    for thing in page.capture.structured:
        if thing.get("address") and "Person" not in types_of(thing):
            place |= schema_org.located(thing)
    return place | find_address(page.capture.footer) | ({"venue": Stated(name, name)} if name else {})


def _hosts_its_events(page: PageText, own: Place) -> bool:
    name = fold(page.capture.site_name)
    if places.is_a_venue(page):
        return True
    return bool(
        ("address" in own or "postcode" in own)
        and SELLS_ENTRY.search(page.folded)
        and not places.NOT_ONE_PLACE.search(name)
    )
