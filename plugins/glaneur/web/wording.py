"""The languages, and how each writes dates and numbers."""

import tomllib
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, tzinfo
from importlib.resources import files

from babel import Locale, dates, numbers, units

from glaneur.language import LOCALES


def incident_kinds(language: str) -> dict[str, str]:
    """Name each kind as the alerts do."""
    words = (files("glaneur.monitor.alerts") / "wording.toml").read_text("utf-8")
    return dict(tomllib.loads(words)[language]["kinds"])


def choose_language(*wishes: str | None) -> str:
    """Each wish is a language, or a list of them as in Accept-Language."""
    named = (tag.strip()[:2].lower() for wish in wishes for tag in (wish or "").split(","))
    return next((language for language in named if language in LOCALES), "en")


@dataclass(frozen=True)
class Formats:
    locale: Locale
    zone: tzinfo

    def number(self, value: float | None) -> str:
        """Keep every digit. Babel cannot write more of them than a `Decimal` holds."""
        if value is None:
            return ""
        try:
            return numbers.format_decimal(value, "#,##0.###", self.locale, decimal_quantization=False)
        except ArithmeticError:
            return str(value)

    def money(self, value: float) -> str:
        return numbers.format_decimal(value, "#,##0.00", self.locale)

    def percent(self, share: float) -> str:
        """Never round up to all, nor down to none."""
        shown = min(max(share, 0.01), 0.99) if 0 < share < 1 else share
        return numbers.format_percent(shown, locale=self.locale)

    def day(self, when: date | datetime, pattern: str = "d MMM y") -> str:
        local = when.astimezone(self.zone).date() if isinstance(when, datetime) else when
        return dates.format_date(local, pattern, self.locale)

    def written_day(self, written: object) -> str:
        """A field named like a date may hold anything in a user's own dataset."""
        try:
            return self.day(date.fromisoformat(str(written)), "EEE d MMM y")
        except ValueError:
            return str(written or "")

    def clock(self, when: datetime) -> str:
        return f"{when.astimezone(self.zone):%H:%M:%S}"

    def moment(self, when: datetime | None) -> str:
        if when is None:
            return ""
        this_year = when.astimezone(self.zone).year == datetime.now(self.zone).year
        return f"{self.day(when, 'd MMM' if this_year else 'd MMM y')}, {self.clock(when)[:5]}"

    def relative(self, when: datetime) -> str:
        return dates.format_timedelta(when - datetime.now(UTC), add_direction=True, locale=self.locale)

    def duration(self, length: timedelta | float | None) -> str:
        if length is None:
            return ""
        seconds = length.total_seconds() if isinstance(length, timedelta) else length
        value, unit = (seconds, "s") if seconds < 120 else (seconds / 60, "min")
        return f"{self.number(round(value, 1) if value < 10 else round(value))}\xa0{unit}"

    def size(self, count: int) -> str:
        return units.format_unit(count / 1000, "digital-kilobyte", "short", "#,##0.#", self.locale)
