"""The geometry of the charts. Each run has a column, and every figure is a percentage of the chart."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

FEWEST_COLUMNS = 14


@dataclass(frozen=True)
class Bars:
    top: float
    paths: dict[str, str]
    """An SVG path for each class of bar."""


def column_width(count: int) -> float:
    return 100 / max(count, FEWEST_COLUMNS)


def round_up(value: float) -> float:
    """Return a round top for the axis."""
    if value <= 2:
        return 2
    unit = 10 ** math.floor(math.log10(value))
    return next(float(step * unit) for step in (1, 1.5, 2, 3, 4, 6, 8, 10) if step * unit >= value)


def bars(values: Sequence[float | None], classes: Sequence[str], top: float | None = None) -> Bars:
    """Draw a bar for each value. 0 keeps a stub, to tell a run that found nothing from no run."""
    top = top or round_up(max((value or 0 for value in values), default=0))
    width = column_width(len(values))
    drawn = width * (0.76 if len(values) <= 120 else 1)
    paths: dict[str, str] = defaultdict(str)
    for index, (value, kind) in enumerate(zip(values, classes, strict=True)):
        if value is not None:
            left, height = index * width + (width - drawn) / 2, min(max(100 * value / top, 4), 100)
            paths[kind] += f"M{left:.2f} 100v-{height:.1f}h{drawn:.2f}V100z"
    return Bars(top, dict(paths))


def version_marks(versions: Sequence[int | None]) -> list[tuple[float, int]]:
    """Return where each connector version begins. A run whose connector did not load has none."""
    known = [(index, version) for index, version in enumerate(versions) if version is not None]
    return [
        (round(index * column_width(len(versions)), 2), version)
        for (_, before), (index, version) in pairwise([(0, 0), *known])
        if version != before
    ]
