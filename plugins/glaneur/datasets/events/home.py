"""The site's own place, which completes an event's where the two are the same."""

import re

from glaneur.capture.structured import types_of
from glaneur.capture.words import fold, locate, squeeze
from glaneur.datasets.events import places, schema_org
from glaneur.datasets.events.addresses import find_address
from glaneur.datasets.events.places import Place
from glaneur.extract.page import Page
from glaneur.extract.quotes import Stated, declared

PLACE_FIELDS = frozenset(("venue", "address", "postcode", "city", "latitude", "longitude"))
SELLS_ENTRY = re.compile(r"\b(?:einlass|doors|tickets|billetterie|ouverture des portes)\b")
NOT_ONE_PLACE = re.compile(
    r"festival|agenda|ticket|event|touris|ville d|mairie|city of|association|compagnie|federation"
)


def completed(page: Page, found: Place) -> Place:
    """A street and coordinates go with their venue only. A connector's town is that of its whole site."""
    stated = {name: one for name, one in declared(page.context).items() if name in PLACE_FIELDS}
    own = _of_the_site(page) | stated
    if _differ(found, own, "city"):
        return found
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


def _of_the_site(page: Page) -> Place:
    name, _, town = page.capture.site_name.partition(", ")
    place = {"city": Stated(town, page.capture.site_name)} if town and " " not in town else {}
    for thing in page.capture.structured:
        if thing.get("address") and "Person" not in types_of(thing):
            place |= schema_org.located(thing)
    return place | find_address(page.capture.footer) | ({"venue": Stated(name, name)} if name else {})


def _hosts_its_events(page: Page, own: Place) -> bool:
    name = fold(page.capture.site_name)
    if places.is_a_venue(page):
        return True
    return bool("address" in own and SELLS_ENTRY.search(page.folded) and not NOT_ONE_PLACE.search(name))
