"""The table of towns, read when it is first needed. A row is parsed only when it is asked for."""

import gzip
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

FILE = Path(__file__).with_name("towns.tsv.gz")


@dataclass(frozen=True)
class Town:
    name: str
    country: str
    """Its ISO code, which is FR overseas too."""
    population: int
    """0 where it is unknown, as for most communes that are now part of another."""
    postcodes: tuple[str, ...] = ()
    department: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    code: str | None = None
    """A commune's INSEE code."""
    languages: tuple[str, ...] = field(default=(), repr=False)
    """The languages of the pages that are likely to name it."""
    common_in: tuple[str, ...] = field(default=(), repr=False)
    """The languages in which its name is also an ordinary word, a month or a first name."""


def to_row(key: str, town: Town) -> str:
    position = ("" if degrees is None else f"{degrees:.3f}" for degrees in (town.latitude, town.longitude))
    cells = (key, " ".join(town.postcodes), town.name, town.country, str(town.population))
    languages = (" ".join(town.languages), " ".join(town.common_in))
    return "\t".join((*cells, town.department or "", *position, town.code or "", *languages))


def from_row(row: str) -> Town:
    _, postcodes, name, country, people, department, north, east, code, languages, common = row.split("\t")
    return Town(
        name=name,
        country=country,
        population=int(people),
        postcodes=tuple(postcodes.split()),
        department=department or None,
        latitude=float(north) if north else None,
        longitude=float(east) if east else None,
        code=code or None,
        languages=tuple(languages.split()),
        common_in=tuple(common.split()),
    )


@cache
def rows() -> list[str]:
    """Return the rows, which begin with a name's key and are sorted by it."""
    return gzip.decompress(FILE.read_bytes()).decode().splitlines()


@cache
def rows_by_postcode() -> dict[str, list[str]]:
    index = defaultdict(list)
    for row in rows():
        for postcode in row.split("\t", 2)[1].split():
            index[postcode].append(row)
    return dict(index)


def rows_beginning(start: str) -> list[str]:
    return rows()[bisect_left(rows(), start) : bisect_left(rows(), start + "\U0010ffff")]


def any_key_begins(start: str) -> bool:
    index = bisect_left(rows(), start)
    return index < len(rows()) and rows()[index].startswith(start)


def towns_with_key(key: str) -> list[Town]:
    return [from_row(row) for row in rows_beginning(f"{key}\t")]
