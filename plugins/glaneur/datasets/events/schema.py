"""The fields of an event, in the order of an export."""

from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, Field

Status = Literal["scheduled", "cancelled", "postponed", "sold_out", "withdrawn"]
Clock = Annotated[str, Field(pattern=r"^([01]\d|2[0-3]):[0-5]\d$")]
Price = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Event(BaseModel):
    """One sitting, or one range of days. Dates and times are local to the place, and unknown is None."""

    title: str
    start_date: date
    start_time: Clock | None = None
    end_date: date | None = None
    end_time: Clock | None = None
    timezone: str | None = None
    opening_hours: str | None = None
    status: Status = "scheduled"
    venue: str | None = None
    address: str | None = None
    postcode: str | None = None
    city: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    price_min: Price | None = None
    price_max: Price | None = None
    currency: str | None = None
    is_free: bool | None = None
    price_text: str | None = None
    booking_url: str | None = None
    booking_contact: str | None = None
    category: str | None = None
    audience: str | None = None
    description: str | None = None
    image: str | None = None
    image_credit: str | None = None


DEFAULTS = {name: None if one.is_required() else one.default for name, one in Event.model_fields.items()}
