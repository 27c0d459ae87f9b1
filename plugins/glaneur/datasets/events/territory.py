"""Keep the events of the user's territory: its postcodes, French departments and towns."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from glaneur.capture.words import fold, squeeze
from glaneur.datasets.events.gazetteer import Town, namesakes, towns_anywhere
from glaneur.datasets.events.gazetteer.names import bare_name, town_key
from glaneur.errors import InputError
from glaneur.extract.reading import Fields, Reading, flag
from glaneur.language import _
from glaneur.messages import Message

Territory = Mapping[str, Sequence[str]]
"""The beginnings of its "postcodes", and its "towns"."""

CORSICA = {"2a": ["200", "201"], "2b": ["202", "206"]}
POSTCODE = re.compile(r"\d{2,5}|[a-z]{1,2}\d[a-z\d]?(?: ?\d[a-z][a-z\d])?")
FRENCH_BEGINNING = re.compile(r"\d{2,3}|\d{5}")
FRANCE = {"FR", "GP", "MQ", "GF", "RE", "YT", "PM", "BL", "MF", "WF", "PF", "NC"}
NO_COUNTRY = "001"
UNPLACED = _("unknown, so the event may be outside the territory")


def parse_territory(setting: str) -> dict[str, list[str]]:
    postcodes: list[str] = []
    towns: list[str] = []
    for entry in filter(None, map(str.strip, re.split(r"[,;\n]", setting))):
        if POSTCODE.fullmatch(fold(entry)) or fold(entry) in CORSICA:
            postcodes += CORSICA.get(fold(entry), [squeeze(entry)])
        elif re.fullmatch(r"\D*[^\W\d]\D*", entry):
            towns.append(entry)
        else:
            raise InputError(
                Message(
                    "invalid_territory",
                    "GLANEUR_TERRITORY: {given!r} is not one postcode, department or town. Put commas "
                    "between them, as in: 01, 37, 41000, Saumur.",
                    given=entry,
                )
            )
    return {"postcodes": postcodes, "towns": towns}


def within(territory: Territory, reading: Reading) -> Reading:
    """Drop the records that are known to be outside, and flag those that cannot be placed."""
    if not reading.records or not any(territory.values()):
        return reading
    kept = []
    for record in reading.records:
        verdicts = _verdicts(territory, record.fields)
        if any(verdicts.values()):
            kept.append(record)
        elif unknown := [field for field, inside in verdicts.items() if inside is None]:
            kept.append(replace(record, flags=(*record.flags, flag(unknown[0], UNPLACED))))
    if kept:
        return replace(reading, records=tuple(kept))
    place = " ".join(filter(None, map(reading.records[0].fields.get, ("postcode", "city"))))
    return Reading.discarded_for(
        Message("outside_territory", "{place} is outside the territory.", place=place)
    )


def _verdicts(territory: Territory, fields: Fields) -> dict[str, bool | None]:
    """Say whether each field that the territory is drawn by lies inside it, or None where it is unknown."""
    verdicts: dict[str, bool | None] = {}
    if beginnings := tuple(territory["postcodes"]):
        postcode = squeeze(re.sub(r"^[A-Z]{1,2}-", "", fields.get("postcode") or ""))
        verdicts["postcode"] = postcode.startswith(beginnings) if postcode else _placed(beginnings, fields)
    if towns := territory["towns"]:
        town = _town(fields.get("city") or "")
        verdicts["city"] = town in map(_town, towns) if town else None
    return verdicts


def _town(name: str) -> str:
    known = towns_anywhere(name)
    return town_key(known[0].name if known else bare_name(name))


def _placed(beginnings: tuple[str, ...], fields: Fields) -> bool | None:
    """Say whether the event's town is inside these postcodes, or None unless all that it may mean agree."""
    name = fields.get("city") or ""
    towns = towns_anywhere(name)
    communes = [town for town in towns if town.country == "FR"]
    if not communes or _is_abroad(fields) or any(_rivals(town, communes[0]) for town in towns):
        return None
    if all(town.postcodes and all(one.startswith(beginnings) for one in town.postcodes) for town in communes):
        return True
    # People near Saint-Cyr-sur-Loire call it Saint-Cyr, which is also the whole name of other communes.
    may_be_inside = any(one.startswith(beginnings) for town in namesakes(name) for one in town.postcodes)
    is_french = all(map(FRENCH_BEGINNING.fullmatch, beginnings))
    return False if is_french and not may_be_inside else None


def _is_abroad(fields: Fields) -> bool:
    from babel.core import get_global  # every command loads this module, and few need Babel

    country = get_global("zone_territories").get(fields.get("timezone") or "", NO_COUNTRY)
    return country not in (*FRANCE, NO_COUNTRY)


def _rivals(town: Town, commune: Town) -> bool:
    """Return whether a town abroad may be meant instead: Mons in Belgium may, but not Paris in Texas."""
    return town.country != "FR" and ("fr" in town.languages or town.population * 10 > commune.population)
