"""Find the season or the yearly edition that some words name."""

import re
from dataclasses import dataclass
from datetime import date
from urllib.parse import urlsplit

from glaneur.capture.words import fold
from glaneur.extract.dates import WrittenDate
from glaneur.extract.vocabulary import any_word
from glaneur.extract.years import YEARS_BACK, fitting

SEASON = re.compile(
    rf"{any_word('edition.season')}(?: [a-z]+)?[ /_:-]{{1,3}}(?:20)?(\d\d) ?[/_.>|-]? ?(?:20)?(\d\d)\b"
)
TWO_YEARS = re.compile(r"\b20(\d\d) ?[/_-] ?(?:20)?(\d\d)\b(?![/-]\d)")
YEAR = re.compile(r"(?<![\w.,:])(?<!\d[/-])20\d\d(?!\w|[/.-]\d| ?[€$£])")
OTHER_YEAR = re.compile(rf"(?:{any_word('edition.other_years')}[^\d\n]{{0,16}}|\()$")


@dataclass(frozen=True)
class Edition:
    year: int
    is_season: bool = False
    """A season runs from September of `year` to June."""

    def day(self, written: WrittenDate) -> date | None:
        """Return the day that a date means in it. A summer's day may open a season or close it."""
        if self.is_season and written.month in (7, 8):
            days = fitting(written, (self.year, self.year + 1))
        else:
            days = fitting(written, [self.year + (self.is_season and written.month < 7)])
        return days[0] if len(days) == 1 else None


def season_in(text: str) -> Edition | None:
    """Return the one season that a text calls so."""
    return _only_season(SEASON.findall(fold(text)))


def edition_in(name: str, today: date) -> Edition | None:
    """Return the one season or recent year in a name, such as a heading."""
    folded = fold(name)
    if season := _only_season([*SEASON.findall(folded), *TWO_YEARS.findall(folded)]):
        return season if season.year <= today.year + 1 else None
    years = {
        int(one[0])
        for one in YEAR.finditer(folded)
        if not OTHER_YEAR.search(folded, max(one.start() - 40, 0), one.start())
    }
    recent = len(years) == 1 and today.year - YEARS_BACK <= min(years) <= today.year + 1
    return Edition(years.pop()) if recent else None


def edition_of_address(url: str, today: date) -> Edition | None:
    """Return the edition in a host or a path. A number that ends the path is an id."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    path = re.sub(r"/\d+/?$", "", parts.path)
    host = " ".join(re.findall(r"(?<!\d)20\d\d(?!\d)", parts.hostname or ""))
    return edition_in(f"{host} {path.replace('_', '-')}", today)


def _only_season(pairs: list[tuple[str, str]]) -> Edition | None:
    years = {2000 + int(first) for first, second in pairs if int(second) == int(first) + 1}
    return Edition(years.pop(), is_season=True) if len(years) == 1 else None
