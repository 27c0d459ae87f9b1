"""The site's own place, and how likely its events are to be there."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import urlsplit

from glaneur.capture.content import Capture
from glaneur.capture.structured import types_of
from glaneur.capture.words import fold, locate, squeeze
from glaneur.datasets.events import schema_org
from glaneur.datasets.events.addresses import find_address, town_key
from glaneur.datasets.events.context_words import pattern
from glaneur.datasets.events.home_town import MENTIONED, NAMED, SERVES, SIGNED, Sign, home_towns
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
    is_rooted: bool = False
    """Whether it is a place, or is named after its town, so that its events are there unless they say not."""
    unshown: str = ""
    """What a person learns of its name and town from around the page, and the capture's text leaves out."""


@lru_cache(maxsize=8)
def home(page: PageText) -> Home:
    capture = page.capture
    name = capture.site_name.partition(", ")[0] or _signed_name(page)
    place, signs = _place(page)
    worth = signs[0].worth if signs else 0
    place |= {"venue": Stated(name, name)} if name else {}
    given = {field: one for field, one in declared(page.context).items() if field in PLACE_FIELDS}
    is_a_body = pattern("place.organisers").search(fold(name))
    roams = pattern("place.roaming").search(fold(capture.site_name or name))
    is_a_place = names_a_kind(capture.site_name or name)
    sells_entry = place.keys() & {"address", "postcode"} and pattern("place.selling").search(page.folded)
    if "venue" in given or (is_a_place and not is_a_body):
        venue_score = 1.3
    else:
        venue_score = AN_ORGANISER if is_a_body else 0.4 if sells_entry else -1.5
    serves_its_town = worth == SERVES and (not roams or signs[0].phrase == capture.site_name)
    town_score = 1.8 if "city" in given else 1.0 if serves_its_town else AN_ORGANISER if roams else -0.8
    is_rooted = serves_its_town or (not roams and (is_a_place or worth >= NAMED))
    return Home(place | given, venue_score, town_score, is_rooted, _unshown(capture, signs))


def _place(page: PageText) -> tuple[dict[str, Stated], list[Sign]]:
    """Return the site's address, and the signs of its town."""
    place, signs = find_address(page.capture.footer), home_towns(page)
    for thing in page.capture.structured:
        if thing.get("address") and "Person" not in types_of(thing):
            place |= schema_org.located(thing)
    if (town := place.get("city")) and not (signs and town_key(signs[0].town.value) == town_key(town.value)):
        # The address on a town hall's site may be that of its district's offices.
        is_official = signs and signs[0].worth == SERVES
        return ({"city": signs[0].town}, signs) if is_official else (place, [Sign(town, town.value, SIGNED)])
    # A lone mention is for the model to judge.
    return ({"city": signs[0].town} if signs and signs[0].worth > MENTIONED else {}) | place, signs


def _unshown(capture: Capture, signs: Sequence[Sign]) -> str:
    said = [] if locate(capture.site_name, capture.shown) else [capture.site_name]
    for sign in signs:
        if not locate(sign.town.value, "\n".join([capture.shown, *said])):
            said += [sign.phrase] if sign.town.value in sign.phrase else [sign.phrase, sign.town.value]
    return " - ".join(filter(None, said))


def _signed_name(page: PageText) -> str:
    """Return the name that opens a line of the footer, if the page's title or host has it too."""
    known = squeeze(f"{page.capture.title} {urlsplit(page.capture.url).hostname}")
    names = (name_in(line, page.language) for line in page.capture.footer.split("\n"))
    return next(
        (name for name in names if len(name) > 4 and squeeze(name) in known and is_a_name(page, name)), ""
    )
