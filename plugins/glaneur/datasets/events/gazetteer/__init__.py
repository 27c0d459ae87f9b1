"""Every French commune, and the larger towns of other countries. CREDITS.md names the sources."""

from glaneur.datasets.events.gazetteer.lookup import (
    namesakes,
    towns_anywhere,
    towns_named,
    towns_with_postcode,
)
from glaneur.datasets.events.gazetteer.mentions import Mention, find_towns
from glaneur.datasets.events.gazetteer.table import Town

__all__ = [
    "Mention",
    "Town",
    "find_towns",
    "namesakes",
    "towns_anywhere",
    "towns_named",
    "towns_with_postcode",
]
