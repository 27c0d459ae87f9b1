"""Postal addresses, and the towns in them."""

import re

from glaneur.capture.words import fold, squeeze
from glaneur.extract.quotes import Stated

CAPITAL = "A-ZÀ-ÖØ-Þ"
WORD = rf"[{CAPITAL}][^\W\d]+(?:[-'’][^\W\d]+)*"
TOWN = (
    rf"(?:St\.? )?{WORD}(?: (?:(?:sur|en|les?|la|de|du|sous|am|an der|upon) )?(?!Cedex|CEDEX|T[ée]l|France|"
    rf"FRANCE|Deutschland|Germany|Suisse|Belgique|Google|Voir|Plan){WORD}){{0,2}}"
)
POSTAL_FORMS = (
    re.compile(
        rf"(?:^|(?<=, )|(?<=\. ))(?P<city>{TOWN}),? (?:[A-Z]{{2}}|(?<=, ){WORD}),? (?P<postcode>\d{{5}})\b"
        rf"(?! [{CAPITAL}][a-z]+$)",
        re.M,
    ),
    re.compile(rf"(?P<city>{WORD}), [A-Z]{{2}},? (?P<postcode>\d{{5}})\b"),
    re.compile(rf"(?<![\d.,/€$#])(?P<postcode>\d{{5}}|(?<=CH-)\d{{4}}|(?<=B-)\d{{4}}),? (?P<city>{TOWN})"),
    re.compile(rf"(?P<city>{WORD}),?\s(?P<postcode>[A-Z]{{1,2}}\d[A-Z\d]? \d[A-Z]{{2}})\b"),
    re.compile(rf"(?P<city>{WORD}),? \(?(?P<postcode>\d{{5}})\b"),
    re.compile(rf"(?:^|(?<=[,–-] ))(?P<postcode>(?!19|20)\d{{4}}) (?P<city>{WORD})$", re.M),
)
STREET = re.compile(
    r"\b\d{1,4}(?: ?bis| ?ter)?,? (?:rue|avenue|av\.?|boulevard|bd|place|quai|chemin|allees?|impasse|route|"
    r"cours|esplanade|square|passage|parvis)\b[^,\n\d(]{2,40}"
    r"|\b\d{1,5}(?:-\d+)? (?:[\w.']+ ){1,4}(?:street|st|avenue|ave|road|rd|boulevard|blvd|way|drive|lane|"
    r"walk|square|place|viaduct|parkway)\b\.?(?: [ns]?[ew]?\b)?"
    r"|\b[\w-]{0,30}(?:strasse|straße|str\.|platz|damm|allee|weg|ufer|gasse|ring) \d{1,3}(?:-\d+)?[a-z]?\b"
)
# With no number before it, only its capitals tell a street from "arts de la rue".
BARE_STREET = re.compile(
    r"(?:^|(?<=, )|(?<= [-–] )|(?<= )(?=Rue|Avenue|Boulevard))"
    r"(?i:rue|avenue|boulevard|bd|chemin|allées?|impasse|route|quai|place|parvis|esplanade|chaussée) "
    rf"(?:d[eu]s? (?:la |l['’])?|d['’])?(?:[{CAPITAL}]|\d+ )[^,\n\d(–]{{2,40}}(?:, \d{{1,3}}\b)?",
    re.M,
)
IN_DEPARTMENT = re.compile(
    rf"(?:(?:\bà|,| [-–]) |(?:^|\bde )(?=\S+-\S+-))(?P<city>{TOWN}) \((?:\d\d|2[AB]|97\d)\)", re.M
)
AFTER_STREET = re.compile(rf"(?:, | à )(?P<city>{TOWN})(?=$|[,.\n])")
NOT_A_TOWN = re.compile(
    r"(?:box|bp|cs|suite|floor|room|first|second|third|salle|street|avenue|ave|road|tel|cedex|"
    r"france|deutschland|germany|suisse|belgique|united|usa)\b"
)


def town_key(name: str) -> str:
    """Spell "ST AVERTIN" like "Saint-Avertin"."""
    return squeeze(re.sub(r"\bst(e?)\b", r"saint\1", fold(name)))


def find_address(text: str) -> dict[str, Stated]:
    """Return the first street, postcode and town of a few lines."""
    found: dict[str, Stated] = {}
    for form in POSTAL_FORMS:
        for match in form.finditer(text):
            is_a_region = len(match["city"]) == 2 and match["city"].isupper()
            if not (found or is_a_region or NOT_A_TOWN.match(fold(match["city"]))):
                found = {name: Stated(match[name], match[0]) for name in ("city", "postcode")}
    if street := STREET.search(fold(text)):
        written = text[street.start() : street.end()].partition(" à ")[0].rstrip(" -–")
        found["address"] = Stated(written, written)
        town = AFTER_STREET.match(text, street.start() + len(written))
        if town and not NOT_A_TOWN.match(fold(town["city"])):
            found.setdefault("city", Stated(town["city"], town[0].strip(" ,")))
    elif "postcode" in found and (street := BARE_STREET.search(text)):
        written = street[0].rstrip(" -")
        found["address"] = Stated(written, written)
    if town := IN_DEPARTMENT.search(text):
        found.setdefault("city", Stated(town["city"], town[0].strip(" ,")))
    return found
