"""Notices abnormal durations. A step is timed against its work, so a long one need not be slow."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from glaneur.language import _
from glaneur.messages import Message, joined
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
PIECES = {"list": _("listing pages"), "fetch": _("pages"), "extract": _("model calls"), "images": _("images")}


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


def slowness(db: Db, site: str) -> Message | None:
    """Describe the site's first step that is abnormally slow, if one is."""
    steps: dict[str, list[Timing]] = defaultdict(list)
    for row in db.execute(STEPS, (site,)):
        steps[row.pop("name")].append(Timing(**row))
    for name, timings in steps.items():
        slow, pace = slow_runs(timings)
        # A step that has had no work for a week of runs is no longer slow.
        if slow and slow[0] in timings[:7]:
            last, first = slow[0], slow[-1]
            connector, when = onset.change_at(db, first.run_id)
            good = next((timing.run_id for timing in timings if timing.run_id < first.run_id), None)
            change = Message(
                "step_slow",
                "Connector {connector} has been slow {since}: "
                "the {step:translated} step of run {run} {timing}.",
                connector=connector,
                since=when,
                step=name,
                run=last.run_id,
                timing=_timing(name, last, pace),
            )
            blobs = onset.listing_blobs(db, good, first.run_id) if name == "list" else []
            advice = Message("slowness_advice", "`glaneur status {site}` shows its steps.", site=site)
            return joined([change, *blobs, advice])
    return None


def _timing(step: str, last: Timing, pace: float) -> Message:
    """Say how long the step took, for how much work, and what is usual."""
    timing = (
        Message("step_running", "has run for {duration}", duration=_duration(last.seconds))
        if last.running
        else Message("step_took", "took {duration}", duration=_duration(last.seconds))
    )
    if last.pieces:
        timing = Message(
            "step_work",
            "{timing} for {count} {pieces:translated}",
            timing=timing,
            count=last.pieces,
            pieces=PIECES[step],
        )
    if pace:
        usual = _duration(pace * max(last.pieces, 1))
        timing = Message("step_usual", "{timing}, where {usual} is usual", timing=timing, usual=usual)
    return timing


def _duration(seconds: float) -> Message:
    if seconds >= 120:
        return Message("duration", "{minutes} min", minutes=round(seconds / 60))
    return Message(
        "duration", "{seconds} s", seconds=round(float(seconds), 1) if seconds < 10 else round(seconds)
    )
