"""Find the sums of money in a text."""

import re
from dataclasses import dataclass

from glaneur.capture.words import fold

# A dollar sign does not say which dollar, so it gives no currency.
CURRENCIES = {
    "€": "EUR",
    "eur": "EUR",
    "£": "GBP",
    "gbp": "GBP",
    "chf": "CHF",
    "usd": "USD",
    "cad": "CAD",
    "₹": "INR",
    "inr": "INR",
    "$": None,
}
# With no bound on its groups, each number of a long row would be read to the row's end.
NUMBER = r"\d{1,3}(?:[ ,.']\d{3}){1,4}(?:[.,]\d\d)?(?!\d)|\d{1,6}(?:[.,]\d\d?)?(?!\d)"
AMOUNT = re.compile(
    rf"(?<![\w.,:])(?P<others>(?:\d{{1,3}}(?:[.,]\d\d)? ?(?:/|-|a|bis|"
    rf"ou) ?){{0,4}})(?P<number>{NUMBER})(?:[.,]-)? ?(?P<unit>(?<! )€|€(?!\d)|\$(?! ?\d)|£(?! ?\d)|(?:euros?|"
    r"eur|chf|usd|gbp|cad)\b(?! \d))(?P<cents>(?<=\d€)\d\d(?![\d€]))?|(?P<sign>[€$£₹]|\b(?:eur|chf|usd|gbp|"
    rf"inr)) ?(?P<figure>{NUMBER})"
)
VAST = re.compile(r" ?(?:k|m|bn|millions?|billion|milliards?|mio)\b")


@dataclass(frozen=True)
class Amount:
    start: int
    end: int
    value: float
    currency: str | None


def find_amounts(text: str) -> list[Amount]:
    folded = fold(text)
    return [
        Amount(
            match.start(), match.end(), parse_number(number), CURRENCIES[(match["unit"] or match["sign"])[:3]]
        )
        for match in AMOUNT.finditer(folded)
        if not VAST.match(folded, match.end())
        for number in _numbers(match)
    ]


def parse_number(written: str) -> float:
    """Parse a number. Three digits after a separator are thousands, and one or two are decimals."""
    return float(re.sub(r"[ ,.'](?=\d{3})", "", written).replace(",", "."))


def _numbers(match: re.Match[str]) -> list[str]:
    last = match["number"] or match["figure"]
    cents = f".{match['cents']}" if match["cents"] and last.isdecimal() else ""
    return [*re.findall(r"\d+(?:[.,]\d\d)?", match["others"] or ""), last + cents]
