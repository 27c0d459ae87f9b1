"""The fields of a transaction, in the order of an export."""

import datetime as dt
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import AfterValidator, AwareDatetime, BaseModel, Field, PlainSerializer

from glaneur.store.exact import exact_number

Nature = Literal[
    "purchase",
    "sale",
    "subscription",
    "grant",
    "exercise",
    "conversion",
    "exchange",
    "withholding",
    "gift",
    "inheritance",
    "dividend",
    "transfer",
    "pledge",
    "loan",
    "expiry",
    "other",
]
Direction = Literal["acquired", "disposed"]
Status = Literal["current", "superseded", "cancelled", "withdrawn"]


def _as_json(amount: Decimal) -> int | float | str:
    return int(amount) if amount == int(amount) else exact_number(amount)


Amount = Annotated[Decimal, Field(ge=0, max_digits=28), PlainSerializer(_as_json, when_used="json")]
Instant = Annotated[AwareDatetime, AfterValidator(lambda moment: moment.astimezone(dt.UTC))]


class Owner(BaseModel):
    name: str
    role: str | None = None
    """For someone who is closely associated with a manager, it is the manager's."""
    cik: str | None = None
    associated_with: str | None = None


class Transaction(BaseModel):
    """One line of a filing, however many owners share it. Unknown is None."""

    date: dt.date
    issuer: str
    person: str
    kind: Literal["buy", "sell", "other"]
    quantity: Amount | None = None
    unit: Literal["units", "amount"] | None = None
    price: Amount | None = None
    currency: Annotated[str, Field(pattern="^[A-Z]{3}$")] | None = None
    direction: Direction | None = None
    nature: Nature = "other"
    code: str | None = None
    instrument: str | None = None
    instrument_isin: str | None = None
    derivative: bool | None = None
    held_by: str | None = None
    venue: str | None = None
    isin: str | None = None
    lei: str | None = None
    cik: str | None = None
    owners: list[Owner]
    associated_with: str | None = None
    footnotes: list[str] | None = None
    regulator: str | None = None
    filing: str | None = None
    line: int
    published_on: dt.date | None = None
    published_at: Instant | None = None
    amendment: bool | None = None
    amendment_note: str | None = None
    amends: str | None = None
    amends_on: dt.date | None = None
    status: Status = "current"
