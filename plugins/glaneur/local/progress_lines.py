"""Tells how far a long step has got, in lines that suit both a terminal and a log."""

import math
import time
from collections.abc import Callable

from glaneur.local.service import Say

FIRST_GAP, LONGEST_GAP = 3, 30


def progress_lines(
    label: str, say: Say, clock: Callable[[], float] = time.monotonic
) -> Callable[[int, int], None]:
    """Return a function of (done, total). It says the share and the time left, soon at first, then seldom."""
    first: tuple[float, int] | None = None
    due = 0.0

    def report(done: int, total: int) -> None:
        nonlocal first, due
        now = clock()
        if first is None:
            first, due = (now, done), now + FIRST_GAP
        elif now >= due and first[1] < done < total:
            spent = now - first[0]
            left = spent * (total - done) / (done - first[1])
            remaining = f"{math.ceil(left)} s" if left < 90 else f"{round(left / 60)} min"
            say(f"{label}: {100 * done // total}%, about {remaining} left")
            due = now + min(spent, LONGEST_GAP)

    return report
