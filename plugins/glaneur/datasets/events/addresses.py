"""Postal addresses, and the towns in them."""

import re

from glaneur.capture.words import fold
from glaneur.datasets.events.gazetteer.names import town_key
from glaneur.datasets.events.postcodes import TOWN, may_be_a_town, postcode_and_town
from glaneur.datasets.events.streets import BARE_STREET, CAPITAL, STREET, accented, is_street
from glaneur.extract.quotes import Stated
from glaneur.extract.vocabulary import any_word

__all__ = [
    "BARE_STREET",
    "CAPITAL",
    "IN_DEPARTMENT",
    "STREET",
    "TOWN",
    "find_address",
    "is_street",
    "town_key",
]

IN_DEPARTMENT = re.compile(
    rf"(?:(?:\bà|,| [-–]) |(?:^|\bde )(?=\S+-\S+-))(?P<city>{TOWN}) \((?:\d\d|2[AB]|97\d)\)", re.M
)
TO_TOWN = rf" {accented(any_word('address.before_town'))}(?<![aA]) "
AFTER_STREET = re.compile(rf"(?:, |{TO_TOWN})(?P<city>{TOWN})(?=$|[,.\n])")


def find_address(text: str) -> dict[str, Stated]:
    """Return the first street, postcode and town of a few lines. The town is spelled as in the text."""
    found = postcode_and_town(text)
    if street := STREET.search(fold(text)):
        written = re.split(TO_TOWN, text[street.start() : street.end()])[0].rstrip(" -–")
        found["address"] = Stated(written, written)
        town = AFTER_STREET.match(text, street.start() + len(written))
        if town and may_be_a_town(town["city"]):
            found.setdefault("city", Stated(town["city"], town[0].strip(" ,")))
    elif "postcode" in found and (street := BARE_STREET.search(text)):
        written = street[0].rstrip(" -")
        found["address"] = Stated(written, written)
    if town := IN_DEPARTMENT.search(text):
        found.setdefault("city", Stated(town["city"], town[0].strip(" ,")))
    return found
