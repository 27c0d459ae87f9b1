"""Abnormal durations. A step is timed against its work, so a season launch is not slow for being long."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from glaneur.quality import onset
from glaneur.store.database import Db

SLOWER = 5
NOTICEABLE = 30
"""Seconds over the expected time that count, when two runs in a row show them."""
GRAVE = 1800
"""Seconds over that count at once."""
HUNG = 3600
SLOWEST_PIECE = 120
"""Seconds allowed for each piece of work, in a step that has no history."""
RECENT_RUNS = 40

STEPS = f"""
    select name, runs.id as run_id, steps.status = 'running' as running,
        date_part('epoch', coalesce(steps.finished_at, now()) - steps.started_at) as seconds,
        case name
            when 'list' then (select count(*) from fetches where run_id = runs.id and purpose = 'listing')
            when 'fetch' then (counters ->> 'visited')::int
            when 'extract' then (counters ->> 'model_calls')::int
            when 'images' then (counters ->> 'images_fetched')::int
            else 0
        end as pieces
    from (
        select * from runs where site = %s and kind = 'collect' order by id desc limit {RECENT_RUNS}
    ) as runs
    join steps on run_id = runs.id
    where steps.status = 'success' or steps.status = 'running' and runs.status = 'running'
    order by runs.id desc
"""
PIECES = {"list": "listing pages", "fetch": "pages", "extract": "model calls", "images": "images"}


@dataclass(frozen=True)
class Timing:
    run_id: int
    seconds: float
    pieces: int
    running: bool = False


def slow_runs(timings: Sequence[Timing]) -> tuple[list[Timing], float]:
    """Given a step's timings, newest first, return the latest if they are abnormal, and the usual pace."""
    worked = [timing for timing in timings if timing.pieces or timing.running]
    paces = [timing.seconds / timing.pieces for timing in worked[1:] if not timing.running]
    if len(paces) < 3:
        hung = [one for one in worked[:1] if one.running and one.seconds > HUNG + SLOWEST_PIECE * one.pieces]
        return hung, 0
    pace, slow = median(paces), []
    for timing in worked:
        expected = pace * max(timing.pieces, 1)
        if timing.seconds >= max(SLOWER * expected, expected + NOTICEABLE):
            slow.append(timing)
        elif not timing.running:
            break
    grave = any(timing.seconds - pace * timing.pieces >= GRAVE for timing in slow)
    return slow if grave or len(slow) >= 2 else [], pace


def slowness(db: Db, site: str) -> str | None:
    steps: dict[str, list[Timing]] = defaultdict(list)
    for row in db.execute(STEPS, (site,)):
        steps[row.pop("name")].append(Timing(**row))
    for name, timings in steps.items():
        slow, pace = slow_runs(timings)
        # A step that has had no work for a week of runs is no longer slow.
        if slow and slow[0] in timings[:7]:
            last, first = slow[0], slow[-1]
            connector, when = onset.change_at(db, first.run_id)
            work = f" for {last.pieces} {PIECES[name]}" if last.pieces else ""
            usual = f", where {spoken(pace * max(last.pieces, 1))} is usual" if pace else ""
            good = next((timing.run_id for timing in timings if timing.run_id < first.run_id), None)
            return (
                f"Connector {connector} has been slow {when}: the {name} step of run {last.run_id} "
                f"{'has run for' if last.running else 'took'} {spoken(last.seconds)}{work}{usual}."
                f"{onset.listing_blobs(db, good, first.run_id) if name == 'list' else ''} "
                f"`glaneur status {site}` shows its steps."
            )
    return None


def spoken(seconds: float) -> str:
    return f"{seconds / 60:.0f} min" if seconds >= 120 else f"{seconds:.{1 if seconds < 10 else 0}f} s"
