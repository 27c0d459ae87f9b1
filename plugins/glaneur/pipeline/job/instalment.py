"""Says when a long backlog has been read for long enough to check and publish what there is."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime

SHORTEST = 60.0
LONGEST = 20 * 60.0
"""Seconds. The first items come soon, and a long night does not go in checks and builds."""


def spell_after(seconds: float) -> float:
    """Return how long to go on working, after that long at work."""
    return min(max(seconds, SHORTEST), LONGEST)


@dataclass
class Instalment:
    backlog_since: datetime | None = None
    """By default, when the first instalment begins."""
    cut: bool = False
    """Whether its time ran out with documents left to read."""
    _ends: float = 0

    def begin(self) -> None:
        self.backlog_since = self.backlog_since or datetime.now(UTC)
        at_work = (datetime.now(UTC) - self.backlog_since).total_seconds()
        self.cut, self._ends = False, time.monotonic() + spell_after(at_work)

    def is_over(self) -> bool:
        """Return whether to leave the next document for another instalment."""
        self.cut |= time.monotonic() >= self._ends
        return self.cut
