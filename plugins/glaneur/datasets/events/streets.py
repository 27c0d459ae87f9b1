"""Streets, and how each language sets out their number, kind and name."""

import re

from glaneur.capture.words import fold
from glaneur.extract.vocabulary import any_word, words

CAPITAL = "A-ZÀ-ÖØ-Þ"
ROADS, SQUARES, NUMBERED_ONLY = KINDS = ("address.roads", "address.squares", "address.numbered_only")


def accented(pattern: str) -> str:
    """Make a pattern from `any_word` fit text that still has its accents."""
    for letter, written in {"e": "[eéè]", "a": "[aà]", "n": "[nñ]", "'": "['’]"}.items():
        pattern = pattern.replace(letter, written)
    return pattern


def _german(*names: str) -> str:
    return rf"\b[\w-]{{0,30}}(?:{'|'.join(re.escape(one) for name in names for one in words(name, 'de'))})"


_FRENCH = any_word(ROADS, SQUARES, language="fr")
_NUMBER = r"\d{1,3}(?:-\d+)?[a-z]?\b"
STREET = re.compile(
    rf"\b\d{{1,4}}(?: ?(?:{'|'.join(words('address.number_endings'))}))?,? {any_word(*KINDS, language='fr')}"
    # A street may be named after a day: "rue du 8 mai 1945".
    r"(?: [a-z]{2} \d\d?[a-z]{0,2}[ -][a-z]{3,9}\b(?:[ -]1[789]\d\d\b)?|[^,\n\d(]{2,40})"
    rf"|\b\d{{1,5}}(?:-\d+)? (?:[\w.']+ ){{1,4}}{any_word(*KINDS, language='en')}\.?(?: [ns]?[ew]?\b)?"
    rf"|{_german(*KINDS)} {_NUMBER}"
    rf"|{any_word(ROADS, language='es')}\.? [^,\n\d(]{{2,40}},? {_NUMBER}"
)
"""A street with its number, in folded text."""
# With no number before it, only its capitals tell a street from "arts de la rue".
BARE_STREET = re.compile(
    rf"(?:^|(?<=, )|(?<= [-–] )|(?<= )(?=[{CAPITAL}])(?=(?i:{accented(any_word(ROADS, language='fr'))})))"
    rf"(?i:{accented(_FRENCH)}) (?:{accented(any_word('address.street_particles'))} ?)?"
    rf"(?:[{CAPITAL}]|\d+ )[^,\n\d(–]{{2,40}}(?:, \d{{1,3}}\b)?",
    re.M,
)
OPENS_A_STREET = re.compile(
    rf"(?:{any_word(ROADS, language='fr')}|{any_word(ROADS, language='es')})\.? \w"
    rf"|(?:{_FRENCH}|{any_word(SQUARES, language='es')}) [^,\d]{{2,40}},? {_NUMBER}(?:$|,)"
    rf"|(?:(?:[\w.']+ ){{1,2}}{any_word(ROADS, language='en')}\.?|(?:[\w-]+ )?{_german(ROADS)})(?:$|,)"
)


def is_street(name: str) -> bool:
    """Return whether the words are a street address, and not the name of a place.

    A square with no number, such as "Place de la Mairie", is a place to meet.
    """
    folded = " ".join(fold(name).split())
    if street := STREET.match(folded):
        # "54 Main Street Theatre" goes on to name a place.
        return not folded[street.end() :].lstrip()[:1].isalpha() or len(street[0]) > 40
    return bool(OPENS_A_STREET.match(folded))
