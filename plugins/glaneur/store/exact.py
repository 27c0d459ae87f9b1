"""Numbers in JSON, with no digit lost."""

import json
from decimal import Decimal
from functools import partial
from typing import Any, TypeVar

from psycopg import Cursor
from psycopg.types.json import set_json_loads

AnyCursor = TypeVar("AnyCursor", bound=Cursor[Any])


def exact_number(written: str | Decimal) -> float | str:
    """Return a float if it prints as this very number, else the digits as text, as RFC 7493 advises."""
    number = Decimal(written)
    return float(number) if Decimal(repr(float(number))) == number else f"{number:f}"


def exactly(cursor: AnyCursor) -> AnyCursor:
    set_json_loads(_loads, cursor)
    return cursor


_loads = partial(json.loads, parse_float=exact_number)
