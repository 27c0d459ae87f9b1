"""One list of natures for every regulator's codes and words."""

import re

from glaneur.capture.words import fold
from glaneur.datasets.filings.schema import Direction, Nature

KINDS = {"purchase": "buy", "sale": "sell"}

SEC_CODES: dict[str, Nature] = {
    "P": "purchase",
    "S": "sale",
    "A": "grant",
    "F": "withholding",
    "M": "exercise",
    "O": "exercise",
    "X": "exercise",
    "C": "conversion",
    "E": "expiry",
    "H": "expiry",
    "G": "gift",
    "W": "inheritance",
    "Z": "transfer",
    "U": "exchange",
}

# French, Swedish and English, folded. The first that fits wins, so "acquisition of free shares" is a grant.
WORDS: tuple[tuple[Nature, str], ...] = (
    ("gift", r"\bdons?\b|donat|titre gratuit|\bgava\b|\bgifts?\b"),
    ("transfer", r"intern(?:trans|al trans)|koncernintern|intra-?group|reclassement|bodelning|division of"),
    ("sale", r"^(?:cessions?|ventes?|avyttring|disposal|sale)\b"),
    ("pledge", r"nantiss|mainlevee|\bgage\b|pantsatt|pledg"),
    ("loan", r"\bprets?\b|emprunt|^lan\b|\bloans?\b|lending|borrow"),
    ("inheritance", r"succession|heritage|^arv\b|inherit"),
    ("dividend", r"dividend|utdelning"),
    ("exercise", r"exerci[cs]e|\blevee|^losen"),
    ("grant", r"attribution|gratuit|definitive|de performance|\baga\b|tilldelning|allot|grant|award|\bvest"),
    ("conversion", r"conver[st]|konverter"),
    ("exchange", r"\bex?change|\bapports?\b|f[ui]s+ion|scission|utbyte|merger"),
    ("subscription", r"souscri|^teckning|subscri"),
    ("transfer", r"transfer"),
    ("purchase", r"^(?:acquisitions?|achats?|forvarv|purchase)\b"),
    ("sale", r"^(?:sold|cede|vendu)\b"),
    ("purchase", r"^(?:bought|purchased|acquired|acquis|achete)\b"),
)
ACQUIRED = r"okning|increase|mottag|received|\brecu|forvarv|acquisition|donataire"
DISPOSED = r"minskning|decrease|lamnad|given|utlaning|avyttring|disposal|\bcession|consenti|donateur"
USUAL: dict[Nature, Direction] = {
    "purchase": "acquired",
    "subscription": "acquired",
    "grant": "acquired",
    "sale": "disposed",
}

DERIVATIVES = (
    r"option|warrant|\bbons?\b|\bbsa|\bbspce|\bdps\b|\bdroits?\b|right|ratt(?:er)?\b|[ck]onvertib|\boceane"
    r"|\bor[an]|deriv|swap|futur|forward|termin|a terme|\b(?:call|put)s?\b|\bcfd\b"
    r"|instrumenttyp(?:6|8|1[1-589]|20)\b"
)
SECURITIES = (
    r"^(?:actions?|obligations?|bond|bt[au])\b|\bshares?\b|aktier?\b"
    r"|instrumenttyp(?:[1-357]|17|2[12])\b"
)


def nature_of(words: str) -> Nature:
    folded = fold(words)
    return next((nature for nature, pattern in WORDS if re.search(pattern, folded)), "other")


def direction_of(words: str) -> Direction | None:
    """Return the direction that the words give, or None, as for a pledge or a bare "Donation"."""
    if usual := USUAL.get(nature_of(words)):
        return usual
    acquired, disposed = (bool(re.search(pattern, fold(words))) for pattern in (ACQUIRED, DISPOSED))
    return None if acquired == disposed else "acquired" if acquired else "disposed"


def is_derivative(instrument: str) -> bool | None:
    """Return whether an instrument is a derivative, or None if its description does not say.

    The head of the description decides: "Actions issues de stock-options" are shares.
    """
    head = re.split(r" (?:issues?|suite|resultant|provenant|from) ", fold(instrument))[0]
    return True if re.search(DERIVATIVES, head) else False if re.search(SECURITIES, head) else None
