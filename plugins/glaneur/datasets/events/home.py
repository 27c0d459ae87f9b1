"""The site's own place, and how likely its events are to be there."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from glaneur.capture.footer import EDITION
from glaneur.capture.structured import types_of
from glaneur.capture.words import fold, squeeze
from glaneur.datasets.events import schema_org
from glaneur.datasets.events.addresses import find_address
from glaneur.datasets.events.context_words import leading, pattern
from glaneur.datasets.events.gazetteer import find_towns
from glaneur.datasets.events.venues import is_a_name, name_in, names_a_kind
from glaneur.extract.page_text import PageText
from glaneur.extract.quotes import Stated, declared

PLACE_FIELDS = frozenset(("venue", "address", "postcode", "city", "latitude", "longitude"))
AN_ORGANISER = -3.0


@dataclass(frozen=True)
class Home:
    place: dict[str, Stated]
    venue_score: float
    town_score: float
    """For an event at another venue."""


def home(page: PageText) -> Home:
    capture = page.capture
    name = capture.site_name.partition(", ")[0] or _signed_name(page)
    place = _signed_town(page)
    serves_its_town = bool(place)
    for thing in capture.structured:
        if thing.get("address") and "Person" not in types_of(thing):
            place = schema_org.located(thing) | place
    place = find_address(capture.footer) | place | ({"venue": Stated(name, name)} if name else {})
    given = {field: one for field, one in declared(page.context).items() if field in PLACE_FIELDS}
    is_a_body = pattern("place.organisers").search(fold(name))
    sells_entry = place.keys() & {"address", "postcode"} and pattern("place.selling").search(page.folded)
    if "venue" in given or (names_a_kind(capture.site_name or name) and not is_a_body):
        venue_score = 1.3
    else:
        venue_score = AN_ORGANISER if is_a_body else 0.4 if sells_entry else -1.5
    town_score = 1.8 if "city" in given else 1.0 if serves_its_town else -0.8
    return Home(place | given, venue_score, town_score)


def _signed_name(page: PageText) -> str:
    """Return the name that opens a line of the footer, if the page's title or host has it too."""
    known = squeeze(f"{page.capture.title} {urlsplit(page.capture.url).hostname}")
    names = (name_in(line, page.language) for line in page.capture.footer.split("\n"))
    return next(
        (name for name in names if len(name) > 4 and squeeze(name) in known and is_a_name(page, name)), ""
    )


def _signed_town(page: PageText) -> dict[str, Stated]:
    """Return the town of a town hall or its library, or the one with which a festival signs its pages."""
    capture = page.capture
    for line in (capture.site_name, *capture.footer.split("\n"), page.lines[-1][:200]):
        for town in find_towns(line, page.language):
            before = fold(line[: town.start])
            is_its_own = line == capture.site_name and before.endswith(", ")
            if is_its_own or leading("place.of_a_town").search(before) or EDITION.search(before):
                return {"city": Stated(line[town.start : town.end], line[town.start : town.end])}
    return {}
