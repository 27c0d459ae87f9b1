"""Find the sums of money in a text."""

import re
from dataclasses import dataclass

from glaneur.capture.words import fold
from glaneur.extract.date_names import any_of
from glaneur.extract.vocabulary import words

CODES = ("eur", "chf", "usd", "gbp", "cad", "inr")
NAMES = {name: code.upper() for code in ("eur", "chf") for name in words(f"written_amount.{code}")}
# A dollar sign does not say which dollar, so it gives no currency.
SIGNS = {"€": "EUR", "£": "GBP", "₹": "INR", "$": None, "fr": "CHF", "sfr": "CHF"}
CURRENCIES = {**{code: code.upper() for code in CODES}, **NAMES, **SIGNS}
# With no bound on its groups, each number of a long row would be read to the row's end.
NUMBER = r"\d{1,3}(?:[ ,.']\d{3}){1,4}(?:[.,]\d\d?)?(?!\d)|\d{1,6}(?:[.,]\d\d?)?(?!\d)"
SMALL = r"(?!0\d)\d{1,3}(?:[.,]\d\d?)?"
CODE, NAME, TO = any_of(CODES), any_of(NAMES), any_of(words("written_amount.to"))
# The figures of "8/10/12 €", which share its unit. Those of a date or a time do not.
OTHERS = (
    r"(?<!\d/)(?<!\dh )(?<!\d h )(?<![a-z])"
    rf"(?:(?:{SMALL} ?[/|] ?){{1,5}}|(?:{SMALL} ?- ?){{1,5}}|(?:{SMALL}, ){{0,4}}{SMALL} ?(?:{TO}) ?)"
)
UNIT = (
    rf"(?<! )€|€(?!\d)|[$£](?! ?\d)|(?:{NAME})\b|(?:{CODE})\b(?! \d+(?![\d.,]| (?:{CODE})))|(?<=[.,]- )s?fr\b"
)
CENTS = r"(?<=\d€)\d\d(?![\d€])| \d[05](?=$|\n|[.,;)](?!\d)| ?/ | \()"
# "Fr." is also Friday: "Fr. 25.03.", "Fr. 20.30 Uhr".
FRANCS = r"\bs?fr(?=\.? ?\d{1,4}(?:\.-(?! ?\d+\.)|\.[05-9]0(?![\d.]| ?(?:uhr|h\b|-|bis))|$|\n|\)| ?/ ))"
AMOUNT = re.compile(
    rf"(?<!\d)(?<!\d[.,:h])(?P<others>{OTHERS})?(?P<number>{NUMBER})(?:[.,]--?)?(?:\n(?=€(?:\n|$))| ?)"
    rf"(?P<unit>{UNIT})(?P<cents>{CENTS})?"
    rf"|(?P<sign>[€$£₹]|\b(?:{CODE})|{FRANCS})(?:(?<=fr)\.)? ?(?P<figure>{NUMBER})"
)
VAST = re.compile(rf" ?(?:{any_of(words('written_amount.vast'))})\b")


@dataclass(frozen=True)
class Amount:
    start: int
    end: int
    value: float
    currency: str | None


def find_amounts(text: str) -> list[Amount]:
    folded = fold(text)
    return [
        Amount(match.start(), match.end(), parse_number(number), CURRENCIES[match["unit"] or match["sign"]])
        for match in AMOUNT.finditer(folded)
        if not VAST.match(folded, match.end())
        for number in _numbers(match)
    ]


def parse_number(written: str) -> float:
    """Parse a number. Three digits after a separator are thousands, and one or two are decimals."""
    return float(re.sub(r"[ ,.'](?=\d{3})", "", written).replace(",", "."))


def _numbers(match: re.Match[str]) -> list[str]:
    last = match["number"] or match["figure"]
    cents = f".{match['cents'].strip()}" if match["cents"] and last.isdecimal() else ""
    return [*re.findall(r"\d+(?:[.,]\d\d?)?", match["others"] or ""), last + cents]
