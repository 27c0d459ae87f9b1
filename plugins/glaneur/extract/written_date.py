"""A date as a text writes it."""

from dataclasses import dataclass
from datetime import date

LEAP_YEAR = 2000


@dataclass(frozen=True)
class WrittenDate:
    start: int
    end: int
    day: int
    month: int
    year: int | None = None
    weekday: int | None = None
    until: "WrittenDate | None" = None
    """The last day, where this is the first of a range."""
    is_bare: bool = False
    """Whether it was written with no month, which comes from a heading or a date nearby."""

    def in_year(self, year: int) -> date | None:
        try:
            return date(year, self.month, self.day)
        except ValueError:
            return None

    @property
    def exists(self) -> bool:
        return self.in_year(self.year or LEAP_YEAR) is not None
