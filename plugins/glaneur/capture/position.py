"""Finds the position that a page's map, directions or words give."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote_plus

from lxml.html import HtmlElement

from glaneur.capture.words import tidy

SAME_PLACE = 0.003
"""In degrees. A map is centred a little beside its marker."""
LONGEST_ADDRESS = 2000
LATITUDES = ("data-lat", "data-latitude")
LONGITUDES = ("data-lng", "data-lon", "data-long", "data-longitude")
LAT, LON = (rf"(?P<{name}>-?\d{{1,3}}\.\d{{2,20}})" for name in ("lat", "lon"))
MAP_SERVICE = re.compile(
    r"geo:|(?:https?:)?//(?:[\w-]+\.)?(?:google\.[a-z.]{2,6}/maps|maps\.(?:google|apple)\.|"
    r"openstreetmap\.|osm\.org|waze\.com)"
)
# A marker comes before the middle of the view.
IN_ADDRESS = [
    re.compile(pattern)
    for pattern in (
        rf"!3d{LAT}!4d{LON}",
        rf"mlat={LAT}&mlon={LON}",
        rf"(?:[?&](?:q|query|destination|daddr|marker|to)=(?:loc:)?|/(?:place|search|dir/)/){LAT}, ?{LON}",
        rf"(?:[?&](?:ll|center)=|/@|^geo:){LAT}, ?{LON}",
        rf"!2d{LON}!3d{LAT}",
        rf"#map=1[4-9]/{LAT}/{LON}",
    )
]
IN_WORDS = [
    re.compile(pattern.replace(r"\.", "[.,]"), re.I)
    for pattern in (
        rf"\blat(?:itude?)?[ .:=]{{0,3}}{LAT}[ °]{{0,2}}(?P<ns>[NS]\b)?[\s,;/|–-]{{0,4}}"
        rf"l(?:ongitude?|ong?|ng)[ .:=]{{0,3}}{LON}(?:[ °]{{0,2}}(?P<ew>[EWO]\b))?",
        rf"\bGPS[\s:]{{1,3}}{LAT}[ °]{{0,2}}(?P<ns>[NS]\b)?[ ,;/]{{1,3}}{LON}(?:[ °]{{0,2}}(?P<ew>[EWO]\b))?",
    )
]


class Position(NamedTuple):
    latitude: float
    longitude: float
    evidence: str


def positions(text: str, elements: Iterable[HtmlElement], addresses: Iterable[str | None]) -> list[Position]:
    """Return the positions on Earth that these state, those in words first."""
    elements = list(elements)
    framed = [one.get("data-src") or one.get("src") for one in elements if one.tag == "iframe"]
    found = [*_in_words(text), *_in_attributes(elements), *_in_addresses([*addresses, *framed])]
    # An unset map is at 0, 0.
    return [one for one in found if abs(one.latitude) <= 90 and abs(one.longitude) <= 180 and any(one[:2])]


def only_position(own: list[Position], of_the_site: list[Position]) -> Position | None:
    """Return the one place that the content points to, unless the site's frame points to it too."""
    if own and all(_same(own[0], one) for one in own) and not any(_same(own[0], one) for one in of_the_site):
        return own[0]
    return None


def _same(one: Position, other: Position) -> bool:
    return max(abs(one.latitude - other.latitude), abs(one.longitude - other.longitude)) < SAME_PLACE


def _in_words(text: str) -> Iterator[Position]:
    lowered = text.lower()
    for pattern, word in zip(IN_WORDS, ("lat", "gps"), strict=True):
        for found in pattern.finditer(text) if word in lowered else ():
            latitude, longitude = (float(found[name].replace(",", ".")) for name in ("lat", "lon"))
            south, west = found["ns"] in ("S", "s"), found["ew"] in ("W", "O", "w", "o")
            yield Position(
                -abs(latitude) if south else latitude, -abs(longitude) if west else longitude, found[0]
            )


def _in_attributes(elements: Iterable[HtmlElement]) -> Iterator[Position]:
    for element in elements:
        names = [next(filter(element.get, choices), "") for choices in (LATITUDES, LONGITUDES)]
        values = [tidy(element.get(name, "")) for name in names if name]
        if found := re.fullmatch(f"{LAT} {LON}", " ".join(values).replace(",", ".")):
            evidence = " ".join(f'{name}="{value}"' for name, value in zip(names, values, strict=True))
            yield Position(float(found["lat"]), float(found["lon"]), evidence)


def _in_addresses(addresses: Iterable[str | None]) -> Iterator[Position]:
    for address in addresses:
        if address and MAP_SERVICE.match(address):
            plain = unquote_plus(address[:LONGEST_ADDRESS])
            if found := next(filter(None, (pattern.search(plain) for pattern in IN_ADDRESS)), None):
                yield Position(float(found["lat"]), float(found["lon"]), found[0].lstrip("?&/"))
