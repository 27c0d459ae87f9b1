"""Amounts, days, currencies and identifiers, as regulators write them."""

import re
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from functools import cache

from glaneur.capture.words import fold, squeeze
from glaneur.errors import CaptureError
from glaneur.extract.dates import find_dates
from glaneur.messages import Message

NUMBER = r"(?:\d{1,3}(?:[ ']\d{3})+(?!\d)|\d+)(?:[.,]\d+)*|\.\d+"
SIGNS = {"€": "EUR", "£": "GBP", "US$": "USD"}
# The everyday names that Babel lacks.
NAMES = {"dollarus": "USD", "dollaramericain": "USD", "poundsterling": "GBP", "yen": "JPY"}


def amount(written: str, points: str = ".") -> Decimal:
    """Parse an amount, or raise where it could be read two ways.

    `points` holds what may come before the decimals. Another mark must be unmistakably a thousands'.
    """
    digits = re.sub(r"(?<=\d)[ '](?=\d{3}(?!\d))", "", written.strip().removeprefix("+"))
    for group, point in ((",", "."), (".", ",")):
        if re.fullmatch(rf"[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+(?:[{group}]\d{{3}}|[{point}]\d+)", digits):
            return Decimal(digits.replace(group, "").replace(point, "."))
    if not re.fullmatch(rf"\d+(?:[{points}]\d*)?|[{points}]\d+", digits, re.ASCII):
        raise CaptureError(
            Message(
                "ambiguous_amount",
                "{given!r} is not an amount that can be read without a guess.",
                given=written[:40],
            )
        )
    return Decimal(digits.replace(",", "."))


def day(written: str) -> date:
    """Parse an ISO date, or one that names its month."""
    found: date | None = None
    if iso := re.match(r"(\d{4})-?(\d\d)-?(\d\d)", written):
        try:
            found = date(*map(int, iso.groups()))
        except ValueError:
            found = None
    elif len(dates := find_dates(written)) == 1 and dates[0].year and re.search(r"[^\W\d_]{3}", written):
        found = dates[0].in_year(dates[0].year)
    if found is None:
        raise CaptureError(
            Message(
                "ambiguous_date",
                "{given!r} is not a date that can be read without a guess.",
                given=written[:40],
            )
        )
    return found


def day_first(written: str) -> str:
    """Put 31/12/2026 in ISO's order, for a source that is known to start with the day."""
    return re.sub(r"^(\d\d)/(\d\d)/(\d{4})", r"\3-\2-\1", written)


def currency(written: str) -> str | None:
    """Return the ISO code for a code, a sign that only one currency has, or a name in French or English."""
    name = re.sub(r"\(.*", "", written).strip()
    # Markets write GBp for pence and ZAc for cents, which are a hundredth of the code that they resemble.
    if re.fullmatch(r"[A-Z]{2}[a-z]", name):
        return None
    return SIGNS.get(name) or _currencies().get(squeeze(re.sub(r"(?<=\w{3})s\b", "", fold(name))))


@cache
def _currencies() -> dict[str, str]:
    from babel import Locale

    names = {
        squeeze(re.sub(r"(?<=\w{3})s\b", "", fold(name))): code
        for language in ("en", "fr")
        for code, name in Locale(language).currencies.items()
    }
    return names | NAMES | {code.lower(): code for code in names.values()}


def isin(written: str) -> str | None:
    """Return the valid ISIN in a field that people type, often with a ticker beside it."""
    from stdnum.isin import is_valid

    return next(filter(is_valid, _codes(written, r"[A-Z]{2}[A-Z0-9]{9}\d")), None)


def lei(written: str) -> str | None:
    from stdnum.lei import is_valid

    return next(filter(is_valid, _codes(written, r"[A-Z0-9]{18}\d\d")), None)


def _codes(written: str, pattern: str) -> Iterable[str]:
    # Never a part of a longer run, which one time in ten would pass an ISIN's check by luck.
    for text in (written.upper(), written.upper().replace(" ", "")):
        yield from re.findall(rf"(?<![A-Z0-9]){pattern}(?![A-Z0-9])", text)
