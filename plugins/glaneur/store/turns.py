"""What a request asks of its host's limits, and the answer. Commands with no database use them too."""

from typing import NamedTuple


class Limits(NamedTuple):
    connections: int
    spacing: float
    """The seconds between two requests to the host."""
    patience: float
    """The most seconds that the caller will wait."""
    quota: int
    """Of requests a day, to all hosts."""


class Turn(NamedTuple):
    wait: float
    """The seconds until the host's next slot, which was taken unless that is past the caller's patience."""
    within_quota: bool
